package agenttest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// Model is a scripted model that speaks Anthropic's Messages API, OpenAI's
// Responses and Chat Completions APIs, and Gemini's. It follows the script whose marker the user said
// last, a tool call further for each result since. To all else it says "OK.".
type Model struct {
	URL string

	project string
	serial  atomic.Int64
	replies atomic.Int64

	mu       sync.Mutex
	scripts  map[string][]Step
	requests []Request
}

// Request is the conversation that an agent sent, less the model's own part.
type Request []Message

// Message is text for the model, or a tool's result.
type Message struct {
	Text   string
	Result bool
}

// NewModel starts a model, on loopback, for an agent that works in project.
func NewModel(t testing.TB, project string) *Model {
	m := &Model{project: project, scripts: map[string][]Step{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.countReply(r)
		if err := m.serve(w, r); err != nil && r.Context().Err() == nil {
			t.Logf("scripted model: %s: %v", r.URL.Path, err)
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.URL = server.URL
	return m
}

// Script sets what the model does for a prompt that contains marker. Choose one
// that cannot occur in what agents add to a conversation: no common word.
func (m *Model) Script(marker string, steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[marker] = steps
}

// Requests returns the conversations so far, without side calls such as for a title.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Received reports whether one message to the model contained text.
func (m *Model) Received(text string) bool {
	return slices.ContainsFunc(slices.Concat(m.Requests()...), func(message Message) bool {
		return strings.Contains(message.Text, text)
	})
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	switch path := r.URL.Path; {
	case r.Method != http.MethodPost:
		http.NotFound(w, r)
	case strings.HasSuffix(path, "/messages"):
		return m.serveAnthropic(r.Context(), w, body)
	case strings.HasSuffix(path, "/responses"):
		return m.serveOpenAI(r.Context(), w, body)
	case strings.HasSuffix(path, "/chat/completions"):
		return m.serveChat(r.Context(), w, body, strings.Split(path, "/")[1])
	case strings.HasSuffix(path, "enerateContent"):
		return m.serveGemini(r.Context(), w, body, path)
	default:
		http.NotFound(w, r)
	}
	return nil
}

// call is a tool call in one API's terms.
type call struct {
	name  string
	input any
}

// fields is a JSON object of an API that is only written here.
type fields map[string]any

// next returns the text and the call, if any, that come next in request. spell
// turns a step into the calls that it takes this agent.
func (m *Model) next(ctx context.Context, request Request, spell func(Step) []call) (string, *call, error) {
	steps, results := m.locate(request)
	text := ""
	for _, step := range steps {
		switch {
		case step.action != say && step.action != hold:
			calls := spell(step)
			if results < len(calls) {
				return text, &calls[results], nil
			}
			results -= len(calls)
		case results > 0:
		case step.action == say:
			text += step.text
		default:
			step.gate.reach()
			select {
			case <-step.gate.released:
			case <-ctx.Done():
				return "", nil, ctx.Err()
			}
		}
	}
	return cmp.Or(text, "OK."), nil, nil
}

func (m *Model) locate(request Request) (steps []Step, results int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	for _, message := range slices.Backward(request) {
		if message.Result {
			results++
			continue
		}
		lastAt, last := -1, ""
		for marker := range m.scripts {
			if at := strings.LastIndex(message.Text, marker); at > lastAt || at >= 0 && at == lastAt && len(marker) > len(last) {
				lastAt, last = at, marker
			}
		}
		if lastAt >= 0 {
			return m.scripts[last], results
		}
	}
	return nil, 0
}

func (m *Model) newID(prefix string) string {
	return fmt.Sprintf("%s_%06d", prefix, m.serial.Add(1))
}

// textOf joins the strings in a JSON value.
func textOf(value any) string {
	var parts []string
	switch value := value.(type) {
	case string:
		return value
	case []any:
		for _, item := range value {
			parts = append(parts, textOf(item))
		}
	case map[string]any:
		for name, member := range value {
			if name != "type" {
				parts = append(parts, textOf(member))
			}
		}
	}
	return strings.Join(parts, "\n")
}

func toJSON(value any) string {
	data, _ := json.Marshal(value) // only strings, numbers and lists of them
	return string(data)
}

func sendJSON(w http.ResponseWriter, value any) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(value)
}

func sendEvents(w http.ResponseWriter, events ...fields) error {
	var stream strings.Builder
	for _, event := range events {
		if name, named := event["type"]; named {
			fmt.Fprintf(&stream, "event: %s\n", name)
		}
		fmt.Fprintf(&stream, "data: %s\n\n", toJSON(event))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, err := io.WriteString(w, stream.String())
	return err
}

// questions is the input of the question tools of Claude Code and Gemini.
func (s Step) questions(extra string, value any) fields {
	var options []fields
	for _, label := range s.options {
		options = append(options, fields{"label": label, "description": "Choose " + label})
	}
	return fields{"questions": []fields{{"question": s.text, "header": "Choice", "options": options, extra: value}}}
}
