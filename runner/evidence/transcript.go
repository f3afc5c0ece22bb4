package evidence

import (
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"viewport/models"
	"viewport/runner/record"
)

// Text is a run's readable text.
type Text = iter.Seq2[*record.Block, error]

// WriteTranscript writes what a run was, what its screen said, and how it ended.
func WriteTranscript(w io.Writer, run *models.Run, text Text) error {
	oneLine := strings.NewReplacer("\n", `\n`, "\r", `\r`, "\x1b", `\e`).Replace
	_, err := fmt.Fprintf(w, "Run:     %s\nCommand: %s\nFolder:  %s\nRunner:  %s\nStarted: %s\n\n",
		run.ID, oneLine(run.Command), oneLine(run.Cwd), run.Runner, run.StartedAt.Format(time.RFC3339))
	if err != nil {
		return err
	}
	for block, err := range text {
		if err == nil {
			_, err = w.Write(block.Text)
		}
		if err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(w, "\n[%s]\n", run.Outcome())
	return err
}
