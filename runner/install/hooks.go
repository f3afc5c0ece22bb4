package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Hooks are Viewport's hooks in a JSON file of the form {"hooks": {EVENT: [{"hooks": [HANDLER]}]}}.
type Hooks struct {
	Path string
	// Groups is what the outer "hooks" would hold in an empty file: one group of one handler for each event.
	Groups json.RawMessage
	// Mark is in the command of each of Viewport's handlers.
	Mark string
}

// Place says which of an event's handlers is Viewport's.
type Place struct{ Group, Handler int }

// Edit gives the edit that adds the hooks after the user's own.
func (h Hooks) Edit() Edit {
	return Edit{Path: h.Path, Remove: h.remove, Add: func(content []byte) ([]byte, error) {
		content, _, err := h.add(content)
		return content, err
	}}
}

// Places says, by event, where the handlers are once they are added.
func (h Hooks) Places() (map[string]Place, error) {
	content, err := read(h.Path)
	if err != nil {
		return nil, err
	}
	_, places, err := h.add(content)
	return places, err
}

func (h Hooks) add(content []byte) ([]byte, map[string]Place, error) {
	var wanted map[string][1]struct {
		Hooks [1]json.RawMessage `json:"hooks"`
	}
	if err := json.Unmarshal(h.Groups, &wanted); err != nil {
		return nil, nil, err
	}
	doc, err := parseDocument(content)
	if err != nil {
		return nil, nil, err
	}
	events := doc.member(&doc.Value, 1, "hooks", &hujson.Object{})
	if _, ok := events.Value.(*hujson.Object); !ok {
		return nil, nil, fmt.Errorf("%q is not an object", "hooks")
	}
	places := map[string]Place{}
	for _, event := range slices.Sorted(maps.Keys(wanted)) {
		group := wanted[event][0]
		groups, ok := doc.member(events, 2, event, &hujson.Array{}).Value.(*hujson.Array)
		if !ok {
			return nil, nil, fmt.Errorf("hooks.%s is not a list", event)
		}
		place, handler := h.find(groups)
		if handler == nil {
			place = Place{Group: len(groups.Elements)}
			doc.appendElement(groups, 3, doc.format(group, 3))
		} else if current := doc.format(group.Hooks[0], 5); !sameValue(*handler, current) {
			handler.Value = current.Value
		}
		places[event] = place
	}
	return doc.bytes(), places, nil
}

func (h Hooks) find(groups *hujson.Array) (Place, *hujson.Value) {
	for g := range groups.Elements {
		handlers := childrenOf(groups.Elements[g].Find("/hooks"))
		if at := slices.IndexFunc(handlers, h.owns); at >= 0 {
			return Place{g, at}, handlers[at]
		}
	}
	return Place{}, nil
}

func (h Hooks) owns(handler *hujson.Value) bool {
	command := handler.Find("/command")
	if command == nil {
		return false
	}
	text, _ := command.Value.(hujson.Literal)
	return text.Kind() == '"' && strings.Contains(text.String(), "'hook'") && strings.Contains(text.String(), h.Mark)
}

// remove takes out Viewport's handlers, and each group, event and "hooks" that held nothing else.
func (h Hooks) remove(content []byte) ([]byte, error) {
	doc, err := parseDocument(content)
	if err != nil {
		return nil, err
	}
	before := doc.bytes()
	events := doc.Find("/hooks")
	emptied := deleteChildren(events, func(groups *hujson.Value) bool {
		return deleteChildren(groups, func(group *hujson.Value) bool { return deleteChildren(group.Find("/hooks"), h.owns) })
	})
	if emptied {
		deleteChildren(&doc.Value, func(member *hujson.Value) bool { return member == events })
	}
	if after := doc.bytes(); !bytes.Equal(before, after) {
		return after, nil
	}
	return content, nil
}
