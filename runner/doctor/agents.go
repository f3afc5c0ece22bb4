package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"viewport/runner/agent"
	"viewport/runner/launcher"
)

// checkAgents runs each agent that is found, since a file that is there may still not start.
func checkAgents(ctx context.Context, env []string) []Finding {
	agents := launcher.FindAgents(env)
	findings := make([]Finding, len(agents))
	var checks sync.WaitGroup
	for i, found := range agents {
		checks.Go(func() { findings[i] = checkAgent(ctx, env, found) })
	}
	checks.Wait()
	return findings
}

func checkAgent(ctx context.Context, env []string, found launcher.Agent) Finding {
	adapter, _ := agent.Program(found.ID)
	variable := agent.BinVariable(adapter)
	if !found.Available {
		if slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, variable+"=") && entry != variable+"=" }) {
			return Finding{Fault, found.ID, variable + " names no executable file", "Correct or unset it in your shell's profile."}
		}
		return Finding{Note, found.ID, "not on the PATH of your login shell", "To use it, install it, or set " + variable + " in your shell's profile."}
	}
	version, err := output(ctx, env, found.Path, "--version")
	if err != nil {
		return Finding{Fault, found.ID, fmt.Sprintf("`%s --version` failed: %v", found.Path, err), "Install it again, or set " + variable + " to a copy that works."}
	}
	return Finding{OK, found.ID, cmp.Or(firstLine(version), "it starts") + " at " + found.Path, ""}
}
