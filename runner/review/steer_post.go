package review

import (
	"context"
	"os"
	"time"

	"viewport/models"
	"viewport/runner/agent"
)

const postPatience = 10 * time.Second

// noteInbox keeps where the agent takes prompts over HTTP, if it does.
func (t *tracker) noteInbox(r report) {
	if poster, ok := t.adapter.(agent.Poster); ok && r.SessionID != "" {
		t.steers.inbox = poster.Inbox(r.Event, os.Getenv)
	}
}

// loadInbox finds it again in the last report that was handled.
func (t *tracker) loadInbox() error {
	if _, ok := t.adapter.(agent.Poster); !ok || t.tracking.Cursor == 0 {
		return nil
	}
	stored, err := t.db.HookReports(t.runID, t.tracking.Cursor-1, 1)
	if len(stored) > 0 {
		t.noteInbox(t.parse(stored[0]))
	}
	return err
}

// inboxFor gives the inbox if a steer is to go there. An input box comes first, since only it has the mode that the person last chose.
func (t *tracker) inboxFor(steer *models.Steer, seen agent.Observation) *agent.Inbox {
	plain := (steer.Mode == models.SteerSend || steer.Mode == models.SteerAfterTurn) && !isSlashCommand(steer.Text)
	if plain && seen.State == agent.Unknown {
		return t.steers.inbox
	}
	return nil
}

// postSteer reads none of the tracker's state.
func (t *tracker) postSteer(inbox *agent.Inbox, steer models.Steer) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), postPatience)
	defer cancel()
	if err := inbox.Post(ctx, steer.Text); err != nil {
		return &typingMishap{unconfirmed("The agent's server did not take this: " + err.Error() + ".")}
	}
	return nil
}
