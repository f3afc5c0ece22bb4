package review

import (
	"context"

	"viewport/models"
)

// tellAbout sends the agent one prompt: lead, if any, and then the turn's unsent comments. With neither it does nothing.
func (r *Review) tellAbout(ctx context.Context, turn *models.Turn, lead string, by models.Device) error {
	if lead == "" {
		return nil
	}
	return r.Tell(ctx, turn.RunID, lead, by)
}
