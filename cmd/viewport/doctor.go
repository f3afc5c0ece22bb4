package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"viewport/runner/config"
	"viewport/runner/doctor"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check what Viewport needs, and say how to mend each fault; exit 1 if there is one", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			exam := doctor.Exam{Listen: listen}
			if exam.Executable, err = lastingExecutable(); err != nil {
				return err
			}
			if exam.Dir, err = config.FindDir(); err != nil {
				return err
			}
			for _, finding := range exam.Run(cmd.Context()) {
				fmt.Printf("%-5s  %-12s  %s\n", finding.Level, finding.Subject, printable(finding.Detail))
				if finding.Remedy != "" {
					fmt.Printf("%21s%s\n", "", finding.Remedy)
				}
				if finding.Level == doctor.Fault {
					err = exitStatus(1)
				}
			}
			return err
		},
	}
}
