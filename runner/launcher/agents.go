package launcher

import (
	"context"
	"fmt"
	"strings"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/agent"
	"viewport/runner/login"
)

// Agent says whether an agent can be started.
type Agent struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Available bool            `json:"available"`
	Problem   models.Optional `json:"problem"` // why it cannot, and what to do
	Path      string          `json:"-"`
}

// Agents looks for each agent in the login environment as it is now.
func (l *Launcher) Agents(ctx context.Context) ([]Agent, error) {
	env, err := login.Read(ctx, l.Runner.Executable)
	return FindAgents(env), err
}

// FindAgents looks for each agent in an environment.
func FindAgents(environ []string) (agents []Agent) {
	for _, adapter := range agent.Programs() {
		path, err := runner.FindProgram(adapter.ID(), environ)
		found := Agent{ID: adapter.ID(), Name: adapter.Name(), Available: err == nil, Path: path}
		if err != nil {
			found.Problem = models.Optional(notFound(adapter, err))
		}
		agents = append(agents, found)
	}
	return agents
}

func notFound(adapter agent.Adapter, cause error) string {
	variable := agent.BinVariable(adapter)
	if strings.Contains(cause.Error(), variable) {
		return cause.Error()
	}
	return fmt.Sprintf("%s is not on the PATH of your login shell. Install it, or set %s in your shell's profile.", adapter.ID(), variable)
}

func agentIDs() string {
	var ids []string
	for _, adapter := range agent.Programs() {
		ids = append(ids, adapter.ID())
	}
	return strings.Join(ids, ", ")
}
