package agent

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

func (claude) LeftOut() string {
	return "Claude Code leaves its side calls, such as the one that makes a session's title, out of its transcript."
}

func (claude) Transcript(ev Event, _ Detail) Transcript {
	return Transcript{Path: ev.TranscriptPath, Session: ev.SessionID}
}

func (claude) Subagents(t Transcript) []Transcript {
	if t.Subagent != "" {
		return nil
	}
	dir := filepath.Join(strings.TrimSuffix(t.Path, ".jsonl"), "subagents")
	return subagentFiles(dir, "agent-", t.Session)
}

type claudeLine struct {
	Type, ID, UUID, SessionID, RequestRef string

	Timestamp         timestamp
	IsAPIErrorMessage bool
	Params            struct{ Model string }
	Message           struct {
		ID, Model string
		Usage     struct {
			Input      tokenCount `json:"input_tokens"`
			Output     tokenCount `json:"output_tokens"`
			CacheRead  tokenCount `json:"cache_read_input_tokens"`
			CacheWrite tokenCount `json:"cache_creation_input_tokens"`
		}
	}
	HasUnknownModelCost bool
	ModelUsage          map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens tokenCount

		CostUSD *float64
	}
}

// ReadLine keys a call on its message, which is written again for each block of content, and in a forked session.
func (claude) ReadLine(data []byte, _ string) (Entry, error) {
	var line claudeLine
	if err := decodeLine(data, &line); err != nil {
		return Entry{}, err
	}
	entry := Entry{Known: line.Type != "" && line.SessionID != "", At: line.Timestamp.Time}
	switch message := line.Message; {
	case line.Type == "api-request":
		entry.Call = &ModelCall{ID: line.ID, Model: line.Params.Model, State: CallStarted}
	case line.IsAPIErrorMessage:
		entry.Incident = failedRequest
	case line.Type == "assistant" && message.Model != "<synthetic>": // Claude Code's own words, which no model wrote
		entry.Ends, entry.Call = line.RequestRef, &ModelCall{
			ID: cmp.Or(message.ID, line.UUID), Model: message.Model, State: CallDone,
			Input: message.Usage.Input.n, Output: message.Usage.Output.n, CacheRead: message.Usage.CacheRead.n, CacheWrite: message.Usage.CacheWrite.n,
		}
	case line.Type == "cost-state":
		entry.Totals = line.totals()
	}
	return entry, nil
}

func (line *claudeLine) totals() (totals []ModelCall) {
	for _, model := range slices.Sorted(maps.Keys(line.ModelUsage)) {
		used := line.ModelUsage[model]
		if line.HasUnknownModelCost {
			used.CostUSD = nil
		}
		totals = append(totals, ModelCall{
			Model: model, Input: used.InputTokens.n, Output: used.OutputTokens.n,
			CacheRead: used.CacheReadInputTokens.n, CacheWrite: used.CacheCreationInputTokens.n, Cost: used.CostUSD,
		})
	}
	return totals
}
