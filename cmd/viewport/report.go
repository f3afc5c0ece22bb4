package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"viewport/runner/client"
	"viewport/runner/evidence"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "export ID", Short: "Write a run's evidence bundle", Args: cobra.MatchAll(cobra.ExactArgs(1), noEmptyID)}
	output := cmd.Flags().StringP("output", "o", "", "the file to write, or - for standard output (default viewport-ID.zip)")
	unredacted := cmd.Flags().Bool("no-redact", false, "leave secrets in")
	cmd.RunE = withClient(func(cmd *cobra.Command, api *client.Client, args []string) error {
		route := "/api/runs/" + url.PathEscape(args[0]) + "/bundle"
		if *unredacted {
			route += "?redact=0"
		}
		bundle, err := api.Open(cmd.Context(), http.MethodGet, route, nil)
		if err != nil {
			return err
		}
		defer bundle.Close()
		if *output == "-" {
			_, err := io.Copy(os.Stdout, bundle)
			return err
		}
		path := cmp.Or(*output, "viewport-"+args[0]+".zip")
		if err := saveBundle(path, bundle); err != nil {
			return fmt.Errorf("%s was not written: %w", path, err)
		}
		return verify(path)
	})
	return cmd
}

// saveBundle leaves no file unless all of it arrived.
func saveBundle(path string, bundle io.Reader) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("it is not a regular file; use -o - for standard output")
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := io.Copy(file, bundle); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "verify FILE", Short: "Check an evidence bundle against its manifest", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return verify(args[0]) },
	}
}

func verify(path string) error {
	verdict, err := evidence.Verify(path)
	if err != nil {
		return err
	}
	for _, difference := range verdict.Differences {
		fmt.Printf("%s: %s\n", difference.Kind, printable(difference.Path))
	}
	if len(verdict.Differences) > 0 {
		return fmt.Errorf("%s does not match its manifest", path)
	}
	fmt.Printf("%s: all %d files match the manifest.\nManifest SHA-256: %s\n%s\n", path, len(verdict.Files), verdict.ManifestSHA256, printable(verdict.Redaction.Note))
	for _, omission := range verdict.Omitted {
		fmt.Println("Left out:", printable(omission))
	}
	return nil
}
