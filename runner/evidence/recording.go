// Package evidence turns a run's record into things that can be read and handed over.
//
// Everything here streams, so memory does not grow with the length of a run.
package evidence

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"viewport/models"
	"viewport/runner/record"
)

// Events is a stretch of a recording.
type Events = iter.Seq2[record.Event, error]

// WriteRaw writes exactly the bytes that a run printed.
func WriteRaw(w io.Writer, events Events) error {
	for e, err := range events {
		if err == nil && e.Printed() {
			_, err = w.Write(e.Data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// WriteCast writes a whole recording as asciicast v2. That format holds only text, so bytes that are not UTF-8 become U+FFFD.
func WriteCast(w io.Writer, run *models.Run, events Events) error {
	cast := castWriter{out: json.NewEncoder(w), run: run}
	cast.out.SetEscapeHTML(false)
	for e, err := range events {
		if err == nil {
			err = cast.write(e)
		}
		if err != nil {
			return err
		}
	}
	return cast.begin(record.Size{Cols: 80, Rows: 24}) // a run that never started has no size
}

type castWriter struct {
	out     *json.Encoder
	run     *models.Run
	begun   bool
	elapsed float64
}

func (c *castWriter) write(e record.Event) error {
	c.elapsed = max(c.elapsed, e.At.Sub(c.run.StartedAt).Seconds()) // the clock may have been set back
	if e.Printed() {
		return c.line("o", string(e.Data))
	}
	if e.Type != record.Resize {
		return nil
	}
	size := record.Decode[record.Size](e)
	if !c.begun {
		return c.begin(size)
	}
	return c.line("r", fmt.Sprintf("%dx%d", size.Cols, size.Rows))
}

func (c *castWriter) begin(size record.Size) error {
	if c.begun {
		return nil
	}
	c.begun = true
	err := c.out.Encode(struct {
		Version   int    `json:"version"`
		Width     int    `json:"width"`
		Height    int    `json:"height"`
		Timestamp int64  `json:"timestamp"`
		Title     string `json:"title"`
	}{2, size.Cols, size.Rows, c.run.StartedAt.Unix(), c.run.Name})
	if err != nil || c.run.Runner != models.RunnerPipe {
		return err
	}
	// Output on pipes has bare line feeds, so the player is asked to return the carriage too.
	return c.line("o", "\x1b[20h")
}

func (c *castWriter) line(code, data string) error {
	return c.out.Encode([]any{json.Number(fmt.Sprintf("%.6f", c.elapsed)), code, data})
}
