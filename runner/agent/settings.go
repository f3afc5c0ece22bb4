package agent

import (
	"encoding/json"
	"fmt"
)

// object is a JSON object whose members are kept as their owner wrote them.
type object map[string]json.RawMessage

func parseObject(data []byte) (object, error) {
	var members object
	if len(data) > 0 {
		if err := json.Unmarshal(data, &members); err != nil {
			return nil, err
		}
	}
	if members == nil {
		members = object{}
	}
	return members, nil
}

// encode is for values of this package's making, which always encode.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

type hookGroup struct {
	Hooks []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type    string `json:"type"`
	Name    string `json:"name,omitempty"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout,omitempty"`
}

// addHook adds handler to settings for each event, after the user's own.
func addHook(settings object, handler hookHandler, events ...string) error {
	hooks, err := parseObject(settings["hooks"])
	if err != nil {
		return fmt.Errorf("hooks: %w", err)
	}
	for _, event := range events {
		var groups []json.RawMessage
		if own := hooks[event]; own != nil {
			if err := json.Unmarshal(own, &groups); err != nil {
				return fmt.Errorf("hooks.%s: %w", event, err)
			}
		}
		hooks[event] = encode(append(groups, encode(hookGroup{[]hookHandler{handler}})))
	}
	settings["hooks"] = encode(hooks)
	return nil
}
