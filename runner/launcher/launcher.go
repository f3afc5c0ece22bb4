// Package launcher turns what a person asks for into a launch: an agent by name, a preset, or an earlier run again.
//
// Nothing that it returns holds the value of an environment variable.
package launcher

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"viewport/models"
	"viewport/runner"
	"viewport/runner/agent"
	"viewport/runner/login"
	"viewport/runner/review"
)

// Launcher starts runs.
type Launcher struct {
	Runner  *runner.Runner
	Review  *review.Review
	Presets PresetFile

	login login.Memo
}

// Start starts a run, and sends its first prompt once the agent can take it.
func (l *Launcher) Start(ctx context.Context, launch runner.Launch, by models.Device) (*models.Run, error) {
	launch.Prompt = strings.TrimSpace(strings.ReplaceAll(launch.Prompt, "\r\n", "\n"))
	run, err := l.Runner.Start(ctx, launch)
	if err != nil || launch.Prompt == "" || run.PromptInArgs {
		return run, err
	}
	// If the run has ended already, its page keeps the text.
	if _, err := l.Review.Steer(ctx, run.ID, launch.Prompt, models.SteerSend, by); err != nil && !models.Conflict.Is(err) {
		slog.Error("the first prompt was not queued", "run", run.ID, "error", err)
	}
	return run, nil
}

// StartAgent starts an agent by its id. The launch's Args are those after the program.
func (l *Launcher) StartAgent(ctx context.Context, id string, launch runner.Launch, by models.Device) (*models.Run, error) {
	adapter, ok := agent.Program(id)
	if !ok {
		return nil, models.NotFound.Errorf("unknown_agent", "There is no agent %.40q. The agents are %s.", id, agentIDs())
	}
	launch.Command, launch.Args = "", slices.Concat([]string{id}, launch.Args)
	run, err := l.Start(ctx, launch, by)
	if refusal, ok := errors.AsType[*models.Error](err); ok && refusal.Code == "command_not_found" {
		return nil, models.Conflict.Errorf("agent_not_found", "%s", notFound(adapter, refusal))
	}
	return run, err
}

// Offer is what the launcher's form starts from.
type Offer struct {
	Agents       []Agent
	LoginProblem error
	Folders      []Workspace
	// Folder is where a run starts unless another is chosen.
	Folder        string
	Presets       []Preset
	PresetProblem error
}

// Offer says what can be started. A part that cannot be read is left out, with the reason.
func (l *Launcher) Offer(ctx context.Context) Offer {
	env, err := l.login.Glance(ctx, l.Runner.Executable)
	offer := Offer{Agents: FindAgents(env), LoginProblem: err, Folders: l.workspaces(env, ""), Folder: l.latestFolder()}
	offer.Presets, offer.PresetProblem = l.Presets.List()
	offer.Presets = slices.DeleteFunc(offer.Presets, func(preset Preset) bool {
		return preset.BuiltIn && !slices.ContainsFunc(offer.Agents, func(found Agent) bool { return found.ID == preset.Agent && found.Available })
	})
	return offer
}
