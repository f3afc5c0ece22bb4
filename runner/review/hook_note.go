package review

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"viewport/runner/agent"
)

// A note tells an agent how a person changed its call. Every agent takes extra text with a tool's result, and
// the hook for that finds the note in the run's folder, so it never has to wait for the server.

const noteLength = 8000

func notePath(runDir string, ev agent.Event) string {
	return filepath.Join(runDir, fmt.Sprintf("note-%.8x", sha256.Sum256([]byte(ev.SubagentID+" "+ev.Tool.Name))))
}

func leaveNote(runDir string, ev agent.Event, text string) error {
	file, err := os.OpenFile(notePath(runDir, ev), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return fmt.Errorf("leave a note for the agent: %w", err)
	}
	if short := fmt.Sprintf("%.*s", noteLength, text); len(short) < len(text) {
		text = short + "\n(There is more. Look at the result before you go on.)"
	}
	_, err = fmt.Fprintln(file, text)
	return errors.Join(err, file.Close())
}

func takeNote(runDir string, ev agent.Event) string {
	if ev.Kind != agent.ToolResult {
		return ""
	}
	note, err := os.ReadFile(notePath(runDir, ev))
	if err != nil || os.Remove(notePath(runDir, ev)) != nil {
		return "" // there is none, or another hook has it
	}
	return string(note)
}
