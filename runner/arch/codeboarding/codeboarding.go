// Package codeboarding reads the top-level components of a CodeBoarding analysis.json, and the relations between them.
//
// The file has no version. Its generations are told apart by the fields present, and all of its text is untrusted.
package codeboarding

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const maxComponents = 1000

// Analysis is a project's components, as they were when it was made.
type Analysis struct {
	Description                       string
	RepoName, GeneratedAt, CommitHash string
	Components                        []Component
	Relations                         []Relation
}

// Component is a top-level component. It holds the files of those inside it.
type Component struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Expandable  bool            `json:"expandable"`
	Files       map[string]bool `json:"-"`
}

// Relation joins two components, by index. It stands for all relations between them and between their parts.
type Relation struct {
	From  int    `json:"from"`
	To    int    `json:"to"`
	Label string `json:"label"`
	Count int    `json:"count"`
}

type document struct {
	component
	Metadata struct {
		RepoName    string `json:"repo_name"`
		GeneratedAt string `json:"generated_at"`
		CommitHash  string `json:"commit_hash"`
	}
}

type component struct {
	ID                string `json:"component_id"`
	Name, Description string
	CanExpand         bool     `json:"can_expand"`
	AssignedFiles     []string `json:"assigned_files"`
	FileMethods       []struct {
		Path string `json:"file_path"`
	} `json:"file_methods"`
	KeyEntities []entity `json:"key_entities"`
	Referenced  []entity `json:"referenced_source_code"`
	Components  []component
	Relations   []relation `json:"components_relations"`
}

type entity struct {
	File string `json:"reference_file"`
}

type relation struct {
	Label    string `json:"relation"`
	FromID   string `json:"src_id"`
	ToID     string `json:"dst_id"`
	FromName string `json:"src_name"`
	ToName   string `json:"dst_name"`
}

// reader notes which top-level component each id and name, at any depth, belongs to.
type reader struct {
	Analysis
	byID, byName map[string]int
}

// Parse reads an analysis of any generation. Its errors are fit to show.
func Parse(data []byte) (*Analysis, error) {
	var file document
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &file)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%.200s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is not valid JSON (%w)", err)
	case file.Components == nil:
		return nil, errors.New("it has no list of components")
	case len(file.Components) > maxComponents:
		return nil, fmt.Errorf("it has more than %d top-level components", maxComponents)
	}
	r := reader{byID: map[string]int{}, byName: map[string]int{}}
	r.Description, r.RepoName, r.GeneratedAt, r.CommitHash = file.Description, file.Metadata.RepoName, file.Metadata.GeneratedAt, file.Metadata.CommitHash
	r.addComponents(file.Components)
	r.addRelations(file.Relations)
	return &r.Analysis, nil
}

func (r *reader) addComponents(components []component) {
	for _, c := range components {
		// Without ids, a name is an identity. Old files repeat "Unclassified" once for each time they were updated.
		top, known := r.byName[c.Name]
		if !known || c.ID != "" || r.Components[top].Name != c.Name {
			top = len(r.Components)
			r.Components = append(r.Components, Component{cmp.Or(c.Name, c.ID, "Unnamed"), c.Description, c.CanExpand, map[string]bool{}})
		}
		r.byName[c.Name] = top
		r.absorb(top, c)
	}
}

func (r *reader) absorb(top int, c component) {
	r.byID[c.ID] = top
	if _, known := r.byName[c.Name]; !known {
		r.byName[c.Name] = top
	}
	files := slices.Clone(c.AssignedFiles)
	for _, methods := range c.FileMethods {
		files = append(files, methods.Path)
	}
	if len(files) == 0 { // the oldest files name only a few
		for _, e := range slices.Concat(c.KeyEntities, c.Referenced) {
			files = append(files, e.File)
		}
	}
	for _, file := range files {
		if file != "" {
			r.Components[top].Files[path.Clean(strings.ReplaceAll(file, `\`, "/"))] = true
		}
	}
	for _, inner := range c.Components {
		r.absorb(top, inner)
	}
}

func (r *reader) end(id, name string) (top int, known bool) {
	if top, known = r.byID[id]; id == "" || !known {
		top, known = r.byName[name]
	}
	return top, known
}

// addRelations lifts both ends to the top level, drops loops and merges the rest, keeping a label that says more than "calls".
func (r *reader) addRelations(relations []relation) {
	at := map[[2]int]int{}
	for _, written := range relations {
		from, knownFrom := r.end(written.FromID, written.FromName)
		to, knownTo := r.end(written.ToID, written.ToName)
		if !knownFrom || !knownTo || from == to {
			continue
		}
		if _, known := at[[2]int{from, to}]; !known {
			at[[2]int{from, to}], r.Relations = len(r.Relations), append(r.Relations, Relation{From: from, To: to})
		}
		merged := &r.Relations[at[[2]int{from, to}]]
		if merged.Count++; merged.Label == "" || merged.Label == "calls" {
			merged.Label = cmp.Or(written.Label, merged.Label)
		}
	}
}
