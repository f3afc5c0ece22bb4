package graph

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func anyGraph(t *rapid.T) (g Graph) {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{`"]; click n0 "x"`, "</text><script>", "```\n%%{init}%%", "a & b\x00\xff"}))
	g.Title = text.Draw(t, "title")
	for i := range rapid.IntRange(1, 12).Draw(t, "nodes") {
		g.Nodes = append(g.Nodes, Node{fmt.Sprint(i), text.Draw(t, "label"), text.Draw(t, "note"), rapid.Bool().Draw(t, "marked")})
	}
	for range rapid.IntRange(0, 30).Draw(t, "edges") {
		g.Edges = append(g.Edges, Edge{rapid.SampledFrom(g.Nodes).Draw(t, "from").ID, rapid.SampledFrom(g.Nodes).Draw(t, "to").ID, text.Draw(t, "label")})
	}
	return g
}

func TestLabelsStayText(t *testing.T) {
	const quoted = `"([\pL\p{Nd} ,./'-]|#\d+;)+"`
	statement := regexp.MustCompile(`^(graph TD|  n\d+\[` + quoted + `\]|  n\d+ -->(\|` + quoted + `\|)? n\d+|  classDef marked \S+|  class [n\d,]+ marked)\n$`)
	rapid.Check(t, func(t *rapid.T) {
		g := anyGraph(t)
		for line := range strings.Lines(g.Mermaid()) {
			if !statement.MatchString(line) {
				t.Fatalf("Mermaid has %q", line)
			}
		}
		svg, groups := g.SVG(), 0
		for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			start, isStart := token.(xml.StartElement)
			if err != nil || isStart && !slices.Contains([]string{"svg", "g", "title", "rect", "path", "text"}, start.Name.Local) {
				t.Fatalf("%v, %v in %s", token, err, svg)
			}
			if start.Name.Local == "g" {
				groups++
			}
		}
		if groups != len(g.Nodes)+len(arrowsOf(g.Nodes, g.Edges)) {
			t.Fatalf("%d groups in %s", groups, svg)
		}
	})
}

func TestNothingOverlapsOrLeavesTheDrawing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := anyGraph(t)
		var boxes []*cell
		for range g.Nodes {
			boxes = append(boxes, &cell{w: float64(rapid.IntRange(50, 200).Draw(t, "width")), h: 40})
		}
		l := arrange(boxes, arrowsOf(g.Nodes, g.Edges))
		cells := slices.Concat(l.rows...)
		for i, a := range cells {
			if a.x < a.w/2 || a.x+a.w/2 > l.width || a.y < a.h/2 || a.y+a.h/2 > l.height {
				t.Fatalf("%+v lies outside", a)
			}
			for _, b := range cells[:i] {
				if max(a.x-b.x, b.x-a.x) < (a.w+b.w)/2 && max(a.y-b.y, b.y-a.y) < (a.h+b.h)/2 {
					t.Fatalf("%+v overlaps %+v", a, b)
				}
			}
		}
	})
}

func TestLargeGraphSaysWhatIsLeftOut(t *testing.T) {
	var g Graph
	for i := range 100 {
		g.Nodes = append(g.Nodes, Node{ID: fmt.Sprint(i)})
		for to := range 100 {
			g.Edges = append(g.Edges, Edge{From: fmt.Sprint(i), To: fmt.Sprint(to)})
		}
	}
	if !strings.Contains(g.SVG(), "Showing 60 of 100 boxes and 200 of 9900 arrows") {
		t.Error("the drawing does not say so")
	}
}
