package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Programs returns the adapters of the agents that people install. The id of each is the name of its program.
func Programs() []Adapter {
	return slices.DeleteFunc(All(), func(adapter Adapter) bool { return adapter == scripted{} })
}

// Program returns the adapter of the program with that name.
func Program(name string) (Adapter, bool) {
	adapter, ok := ByID(name)
	return adapter, ok && slices.Contains(Programs(), adapter)
}

// BinVariable names the variable that says where an agent's program is.
func BinVariable(adapter Adapter) string { return "VIEWPORT_" + strings.ToUpper(adapter.ID()) + "_BIN" }

// Housed is an Adapter whose agent is told by a variable where to keep its sign-in and settings.
type Housed interface {
	// Home gives that variable for a run with this environment.
	Home(getenv func(string) string) (name, folder string, err error)
}

// Home makes the folder, since Codex refuses a CODEX_HOME that is missing.
func (codex) Home(getenv func(string) string) (name, folder string, err error) {
	home := getenv("HOME")
	folder = cmp.Or(getenv("VIEWPORT_CODEX_HOME"), getenv("CODEX_HOME"), "~/.codex")
	if rest, ok := strings.CutPrefix(folder, "~/"); ok && home != "" {
		folder = filepath.Join(home, rest)
	} else if ok {
		return "", "", nil
	}
	if filepath.IsAbs(folder) {
		err = os.MkdirAll(folder, 0o700)
	}
	return "CODEX_HOME", folder, err
}
