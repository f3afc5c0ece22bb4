package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/skip2/go-qrcode"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"viewport/runner/client"
	"viewport/runner/config"
	"viewport/runner/phone"
)

func (p *parts) startPhone() error { return p.http.ServePhones() }

func addPhoneFlags(cmd *cobra.Command) {
	cmd.Flags().Bool("mobile", false, "open the phone listener, for tailscale serve")
	addPhoneAddressFlags(cmd)
}

func addPhoneAddressFlags(cmd *cobra.Command) {
	cmd.Flags().Int("mobile-port", config.DefaultMobilePort, "port of the phone listener; 0 takes any free one")
	cmd.Flags().String("mobile-url", "", "address that phones open, if not the one that tailscale gives")
}

func phoneSetup(cmd *cobra.Command) phone.Setup {
	setup := phone.Setup{URL: cmd.Flags().Lookup("mobile-url").Value.String()}
	if cmd.Flags().Changed("mobile-port") {
		port, _ := cmd.Flags().GetInt("mobile-port") // the flag has this type
		setup.Port = &port
	}
	return setup
}

// readPhoneFlags takes a port or a URL to mean that the listener is wanted, unless --mobile=false says otherwise.
func readPhoneFlags(cmd *cobra.Command, settings *config.Config) error {
	mobile, setup := &settings.Mobile, phoneSetup(cmd)
	if setup.Port != nil {
		mobile.Port, mobile.Required = setup.Port, true
	}
	if setup.URL != "" {
		mobile.URL, mobile.Required = setup.URL, true
	}
	if cmd.Flags().Changed("mobile") {
		mobile.Required, _ = cmd.Flags().GetBool("mobile") // the flag has this type
		mobile.Enabled = false
	}
	mobile.Enabled = mobile.Enabled || mobile.Required
	return mobile.Check()
}

func pairCommand() *cobra.Command {
	pair := &cobra.Command{
		Use: "pair", Short: "Turn the phone listener on, and show a code that pairs one phone", Args: cobra.NoArgs,
		RunE: withClient(func(cmd *cobra.Command, api *client.Client, _ []string) error {
			if _, err := ensureServer(cmd.Context(), api.Dir, nil); err != nil {
				return err
			}
			var pairing phone.Pairing
			if err := api.Call(cmd.Context(), http.MethodPost, "/api/pairings", phoneSetup(cmd), &pairing); err != nil {
				return err
			}
			return printPairing(pairing)
		}),
	}
	addPhoneAddressFlags(pair)
	return pair
}

func printPairing(pairing phone.Pairing) error {
	code, err := qrcode.New(pairing.URL, qrcode.Low)
	if err != nil {
		return err
	}
	// The blocks are the light modules, so a terminal is told its colours rather than left to its theme.
	line := "%s\n"
	if term.IsTerminal(int(os.Stdout.Fd())) {
		line = "\x1b[97;40m%s\x1b[0m\n"
	}
	for row := range strings.Lines(code.ToSmallString(false)) {
		fmt.Printf(line, strings.TrimSuffix(row, "\n"))
	}
	fmt.Printf("\nScan this, or open %s on the phone and type\n\n    %s\n\nIt works once, until %s. %s\n",
		pairing.Origin(), pairing.Code, pairing.ExpiresAt.Local().Format("15:04"), phone.Caution)
	if len(pairing.Todo) > 0 {
		fmt.Println("\nLeft to do first:")
	}
	for _, step := range pairing.Todo {
		fmt.Printf("  %s\n    %s\n", step.Text, step.Command)
	}
	return nil
}
