package codeboarding

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryGeneration(t *testing.T) {
	for name, text := range map[string]string{
		"names only": `{"components": [{"name": "A", "referenced_source_code": [{"reference_file": "./a.py", "reference_start_line": null}]},
			{"name": "B"}, {"name": "B", "assigned_files": ["b.py"]}],
			"components_relations": [{"relation": "asks", "src_name": "A", "dst_name": "B"}, {"src_name": "A", "dst_name": "Unknown"}]}`,
		"hex ids": `{"components": [{"component_id": "0a", "name": "A", "assigned_files": ["a.py"], "components": null},
			{"component_id": "0b", "name": "B", "assigned_files": ["b.py"], "source_cluster_ids": [1]}],
			"components_relations": [{"relation": "asks", "src_id": "0a", "dst_id": "0b", "src_name": "B", "dst_name": "A"}]}`,
		"dotted ids": `{"components": [{"component_id": "1", "name": "A", "components": [{"component_id": "1.1", "name": "B",
			"components": [{"component_id": "1.1.1", "file_methods": [{"file_path": "a.py"}]}]}]},
			{"component_id": "2", "name": "B", "file_methods": [{"file_path": "b.py"}], "components": [{"component_id": "2.1"}]}],
			"components_relations": [{"relation": "calls", "src_id": "1.1", "dst_id": "2.1"}, {"relation": "asks", "src_id": "1.1.1", "dst_id": "2.1"},
			{"relation": "loops", "src_id": "1.1", "dst_id": "1.1.1"}]}`,
	} {
		a, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(name, err)
		}
		got := fmt.Sprint(a.Components, len(a.Relations), a.Relations[0].From, a.Relations[0].To, a.Relations[0].Label)
		if got != "[{A  false map[a.py:true]} {B  false map[b.py:true]}] 1 0 1asks" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, cause := range map[string]string{"": "not valid JSON", "[]": "array", "{}": "no list", `{"components": [{"name": 1}]}`: "cannot be a JSON number"} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
