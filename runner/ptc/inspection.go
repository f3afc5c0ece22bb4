package ptc

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"

	"viewport/models"
)

// Collection is a sort of private inspection data, by PtcRunner's name for it.
type Collection string

// The collections that Viewport shows.
const (
	Programs  Collection = "generated_sources"
	Preludes  Collection = "prelude_sources"
	Exchanges Collection = "model_exchanges"
)

const (
	inspectionVersion = 7
	itemsAtOnce       = 20
	maxInspectionLine = 8 << 20
)

// A cursor of ptc's goes back to it inside an expression.
var usableCursor = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_=.:+/-]*$`) })

// Inspection is a stretch of a collection.
type Inspection struct {
	Items      []*Item         `json:"items"`
	NextCursor models.Optional `json:"nextCursor"`
	Problem    models.Optional `json:"problem"` // why items may be missing
}

// Item is a program, a prelude's source or a model exchange.
type Item struct {
	ID       string          `json:"id"`
	Mission  models.Optional `json:"mission"`
	Source   models.Optional `json:"source"`
	Request  json.RawMessage `json:"request"`
	Response json.RawMessage `json:"response"`
	Alias    models.Optional `json:"alias"`
	Model    models.Optional `json:"resolvedModel"` // as configured and attested, not as observed
}

// entry is an item as ptc gives it. A record of a JSONL file has the same fields, split between its correlation and its payload.
type entry struct {
	Capability        string `json:"capability_id"`
	Evaluation        string `json:"evaluation_id"`
	Component         string `json:"component_id"`
	Mission           string `json:"mission_name"`
	Name, Source      string
	Arguments, Result json.RawMessage
}

func (e entry) id() string { return cmp.Or(e.Capability, e.Component, e.Evaluation) }

func (e entry) item(id string) *Item {
	return &Item{ID: id, Mission: brief(e.Mission), Source: models.Optional(e.Source), Request: e.Arguments, Response: e.Result}
}

// Inspect reads private data of a run, if its project allows that now.
func (p *Projects) Inspect(ctx context.Context, runID string, collection Collection, cursor string) (*Inspection, error) {
	trace, project, err := p.Of(runID)
	if err != nil {
		return nil, err
	}
	if reason := project.Withheld(); reason != "" {
		return nil, models.Forbidden.Errorf("private", "%s", reason)
	}
	opens := map[Collection]string{Programs: "evaluation-source", Preludes: "prelude-source", Exchanges: "capability-input"}[collection]
	if opens == "" {
		return nil, models.Invalid.Errorf("bad_collection", "The collection must be %s, %s or %s.", Programs, Preludes, Exchanges)
	}
	traces, id := filepath.Dir(trace.Path), ownID(trace)
	stem := filepath.Join(filepath.Dir(traces), "inspection", id)
	var found *Inspection
	if _, absent := os.Stat(stem + ".ptcins"); id == "" {
		err = fs.ErrNotExist
	} else if absent == nil {
		found, err = p.askForItems(ctx, traces, filepath.Dir(stem), id, collection, cursor)
	} else {
		found, err = readItems(stem+".inspection.jsonl", id, opens, cursor)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, models.NotFound.Errorf("not_recorded", "This run has no inspection file. It may have run before artifacts.inspection was set.")
	}
	if err != nil || collection != Exchanges {
		return found, err
	}
	for _, item := range found.Items {
		item.Alias = brief(lenient[struct{ Value struct{ Model string } }](item.Response).Value.Model)
		if call, err := p.db.ModelCallByKey(runID, item.ID); err == nil {
			item.Alias, item.Model = call.Alias, call.Model
		}
	}
	return found, nil
}

// askForItems has ptc read a binary inspection file where it lies.
func (p *Projects) askForItems(ctx context.Context, traces, inspection, id string, collection Collection, cursor string) (*Inspection, error) {
	if !usableCursor().MatchString(cursor) || len(cursor) > 4096 {
		return nil, badCursor()
	}
	options := fmt.Sprintf(`"collection" %q "limit" %d`, collection, itemsAtOnce)
	if cursor != "" {
		options += fmt.Sprintf(` "cursor" %q`, cursor)
	}
	ask := func(profile ...string) (*Evaluation, error) {
		return p.session(ctx, fmt.Sprintf("(analysis/read %q {%s})", id, options),
			append(profile, "--resource", "traces="+traces, "--resource", "inspection="+inspection, "--private-unattended")...)
	}
	result, err := ask("--profile", "private-run-analysis-v1")
	if refusal, ok := errors.AsType[*models.Error](err); ok && refusal.Code == "ptc_failed" {
		// Later versions of PtcRunner have renamed the profile.
		if result, err = ask("--profile", "private-run-analysis-v2", "--run", id); err != nil {
			err = models.Conflict.Errorf(refusal.Code, "%v With the later profile, %v", refusal, err)
		}
	}
	if err != nil {
		return nil, err
	}
	page := lenient[struct {
		Items []entry
		Next  models.Optional `json:"next_cursor"`
	}](result.Value)
	if result.Status != "ok" || page.Items == nil {
		return nil, models.Conflict.Errorf("ptc_failed", "ptc repl could not read the inspection file: %.500s", cmp.Or(result.Formatted, string(result.Error)))
	}
	found := &Inspection{Items: []*Item{}, NextCursor: page.Next}
	for _, e := range page.Items {
		found.Items = append(found.Items, e.item(e.id()))
	}
	return found, nil
}

func badCursor() error {
	return models.Invalid.Errorf("bad_cursor", "The cursor is not one that an earlier answer gave.")
}

type inspectionRecord struct {
	Version              int    `json:"schema_version"`
	RunID                string `json:"run_id"`
	Type                 string `json:"record_type"`
	Correlation, Payload entry
}

// readItems reads a JSONL inspection file, from the byte that the cursor gives. Each record of the type that opens is an item.
func readItems(path, runID, opens, cursor string) (*Inspection, error) {
	offset, err := strconv.ParseInt(cmp.Or(cursor, "0"), 10, 64)
	if err != nil || offset < 0 {
		return nil, badCursor()
	}
	file, _, err := openRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err != nil {
		return nil, models.Conflict.Errorf("inspection_unreadable", "The inspection file cannot be read: %v.", err)
	}
	defer file.Close()
	if _, err := file.Seek(offset, 0); err != nil {
		return nil, badCursor()
	}
	found, unanswered := &Inspection{Items: []*Item{}}, map[string]*Item{}
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxInspectionLine)
	for ; (found.NextCursor == "" || len(unanswered) > 0) && lines.Scan(); offset += int64(len(lines.Bytes())) + 1 {
		record := lenient[inspectionRecord](lines.Bytes())
		id := record.Correlation.id()
		switch {
		case record.Version != inspectionVersion || record.RunID != runID:
			found.Problem = models.Optional(fmt.Sprintf(
				"The inspection file was read up to byte %d. What follows is not a whole record of version %d for this run.", offset, inspectionVersion))
			return found, nil
		case record.Type == "capability-output" && unanswered[id] != nil:
			unanswered[id].Response = record.Payload.Result
			delete(unanswered, id)
		case record.Type != opens || opens == "capability-input" && record.Payload.Name != modelCapability:
		case len(found.Items) == itemsAtOnce:
			found.NextCursor = cmp.Or(found.NextCursor, models.Optional(strconv.FormatInt(offset, 10)))
		default:
			item := record.Payload.item(id)
			if found.Items = append(found.Items, item); opens == "capability-input" {
				unanswered[id] = item
			}
		}
	}
	if err := lines.Err(); err != nil {
		found.Problem = models.Optional(fmt.Sprintf("The inspection file was read up to byte %d, since a record may have %d MB at most: %v.", offset, maxInspectionLine>>20, err))
	}
	return found, nil
}
