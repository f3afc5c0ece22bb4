package launcher

import (
	"encoding/json"
	"reflect"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"viewport/models"
	"viewport/runner/config"
)

// Arguments come in a request as a list, or as one line with a shell's quoting.
type Arguments struct {
	list []string
	line string
}

// UnmarshalText takes a line from a form.
func (a *Arguments) UnmarshalText(text []byte) error {
	a.line = string(text)
	return nil
}

// UnmarshalJSON takes either form.
func (a *Arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &a.line) == nil || json.Unmarshal(data, &a.list) == nil {
		return nil
	}
	return &json.UnmarshalTypeError{Value: "value other than a string or a list of strings", Type: reflect.TypeFor[[]string]()}
}

// Split gives the arguments. It expands ~ and nothing else, since they are stored and shown.
func (a Arguments) Split() ([]string, error) {
	if a.line == "" {
		return a.list, nil
	}
	var words []*syntax.Word
	plain := true
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(a.line)) {
		if err != nil {
			return nil, models.Invalid.Errorf("bad_args", "The arguments cannot be read (%v). Quote them as in a shell.", err)
		}
		syntax.Walk(word, func(node syntax.Node) bool {
			switch node.(type) {
			case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp, *syntax.ExtGlob:
				plain = false
			}
			return plain
		})
		words = append(words, word)
	}
	if !plain {
		return nil, models.Invalid.Errorf("bad_args",
			"No shell runs the arguments, so $ and ` do nothing there. Put such text in single quotes, or start a command instead.")
	}
	home, _ := config.ExpandHome("~") // with none, ~ stays as it is
	args, err := expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=" + home)}, words...)
	if err != nil {
		return nil, models.Invalid.Errorf("bad_args", "The arguments cannot be read: %v.", err)
	}
	return args, nil
}
