package gate

import (
	"slices"

	"viewport/models"
	"viewport/runner/commandr"
	"viewport/runner/workspace"
)

type taskTurn struct {
	models.Turn
	bus commandr.Bus
}

func (g *Gate) busOf(root string) commandr.Bus {
	return commandr.Bus(workspace.Locate(g.ctx, root).MainRoot)
}

// newestOfTask gives a task's newest turn in each repository that has a task of that name, newest first.
func (g *Gate) newestOfTask(task string) (newest []taskTurn, err error) {
	turns, err := g.db.NewestOfTask(task)
	for _, turn := range turns {
		if bus := g.busOf(turn.Workspace); !slices.ContainsFunc(newest, func(t taskTurn) bool { return t.bus == bus }) {
			newest = append(newest, taskTurn{turn, bus})
		}
	}
	return newest, err
}

// TurnOfTask finds a task's newest turn. Where several repositories have such a task, the digest tells them apart.
func (g *Gate) TurnOfTask(task, digest string) (int64, error) {
	if err := commandr.CheckTask(task); err != nil {
		return 0, models.Invalid.Errorf("bad_task", "This is no task: %v.", err)
	}
	newest, err := g.newestOfTask(task)
	if err != nil {
		return 0, err
	}
	if len(newest) == 0 {
		return 0, models.NotFound.Errorf("not_found", "No turn has changes for the task %s.", task)
	}
	switch matching := slices.DeleteFunc(slices.Clone(newest), func(t taskTurn) bool { return t.Digest != digest }); len(matching) {
	case 0:
		return newest[0].ID, nil // which the decision then refuses as stale
	case 1:
		return matching[0].ID, nil
	}
	return 0, models.Conflict.Errorf("ambiguous_task", "Several repositories have these changes for a task %s. Decide by the turn's id.", task)
}
