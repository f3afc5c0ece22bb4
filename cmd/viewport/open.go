package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"viewport/runner/client"
	"viewport/runner/config"
)

func openCommand() *cobra.Command {
	return &cobra.Command{
		Use: "open [ID]", Short: "Open Viewport, or one run, in the browser", Args: cobra.MatchAll(cobra.MaximumNArgs(1), noEmptyID),
		RunE: withClient(func(cmd *cobra.Command, api *client.Client, args []string) error {
			server, err := ensureServer(cmd.Context(), api.Dir, nil)
			if err != nil {
				return err
			}
			path := "/"
			if len(args) > 0 {
				path = runPath(args[0])
				if err := api.Call(cmd.Context(), http.MethodGet, "/api"+path, nil, nil); err != nil {
					return err
				}
			}
			path += "?token="
			if connection := strings.Fields(os.Getenv("SSH_CONNECTION")); len(connection) == 4 {
				fmt.Printf("On your own machine, run\n  %s\nand open\n  http://127.0.0.1:%d%s\n",
					tunnelCommand(server, connection[2], connection[3]), server.Port, path+url.QueryEscape(server.Token))
				return nil
			}
			fmt.Println(server.URL() + path + url.QueryEscape(server.Token))
			openBrowser(server.URL() + path + config.Ticket(server.Token))
			return nil
		}),
	}
}

// noEmptyID catches a script's unset variable, which would otherwise name the list of all runs.
func noEmptyID(_ *cobra.Command, args []string) error {
	if slices.Contains(args, "") {
		return errors.New("the run's ID is empty; `viewport list` shows the IDs")
	}
	return nil
}

func runPath(id string) string { return "/runs/" + url.PathEscape(id) }

// tunnelCommand keeps the port's number on the other machine, since the server checks it in the Host header.
func tunnelCommand(server config.Server, sshAddress, sshPort string) string {
	forward := fmt.Sprintf("%d:%s", server.Port, strings.TrimPrefix(server.URL(), "http://"))
	if strings.Contains(forward, "[") {
		forward = "'" + forward + "'" // a shell would take the brackets for a pattern
	}
	command := "ssh -L " + forward + " -N"
	if sshPort != "22" {
		command += " -p " + sshPort
	}
	if account, err := user.Current(); err == nil {
		sshAddress = account.Username + "@" + sshAddress
	}
	return command + " " + sshAddress
}

func openBrowser(link string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	browser := exec.Command(cmp.Or(os.Getenv("BROWSER"), opener), link)
	browser.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := browser.Start(); err != nil {
		fmt.Fprintln(os.Stderr, "No browser could be started, so open that link yourself:", err)
	}
}

func tokenCommand() *cobra.Command {
	return &cobra.Command{
		Use: "token", Short: "Print the server's token, for scripts", Args: cobra.NoArgs,
		RunE: withClient(func(_ *cobra.Command, api *client.Client, _ []string) error {
			server, err := api.Dir.Server()
			if err == nil {
				fmt.Println(server.Token)
			}
			return err
		}),
	}
}
