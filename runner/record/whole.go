package record

import "viewport/models"

// Store commits a whole recording that was made elsewhere. Call it inside a transaction.
func Store(tx *models.DB, runID string, events []Event) error {
	for len(events) > 0 {
		batch := prefix(events, chunkBytes)
		if err := tx.AddChunk(packChunk(runID, batch)); err != nil {
			return err
		}
		events = events[len(batch):]
	}
	return nil
}
