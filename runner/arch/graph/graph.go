// Package graph draws boxes and arrows, as SVG and as Mermaid text.
//
// Labels and notes may hold any text, and stay text in both. The same graph always gives the same drawing.
package graph

import (
	"fmt"
	"strings"
	"unicode"
)

// Graph is a directed graph, which may have cycles. Loops, and edges with an unknown end, are left out.
type Graph struct {
	Title string // for screen readers
	Nodes []Node
	Edges []Edge
}

// Node is a box.
type Node struct {
	ID     string // only for edges to name; it is never written out
	Label  string
	Note   string // a smaller line under the label, in SVG
	Marked bool
}

// Edge is an arrow from one node's ID to another's.
type Edge struct{ From, To, Label string }

// arrow is an edge between the indexes of two nodes.
type arrow struct {
	from, to int
	label    string
}

func arrowsOf(nodes []Node, edges []Edge) (arrows []arrow) {
	index := make(map[string]int, len(nodes))
	for i, node := range nodes {
		index[node.ID] = i
	}
	for _, edge := range edges {
		from, knownFrom := index[edge.From]
		if to, knownTo := index[edge.To]; knownFrom && knownTo && from != to {
			arrows = append(arrows, arrow{from, to, oneLine(edge.Label)})
		}
	}
	return arrows
}

// Mermaid gives the whole graph as a flowchart. It holds no backtick, so it can go in a Markdown fence.
func (g Graph) Mermaid() string {
	var out strings.Builder
	out.WriteString("graph TD\n")
	var marked []string
	for i, node := range g.Nodes {
		fmt.Fprintf(&out, "  n%d[\"%s\"]\n", i, mermaidText(node.Label))
		if node.Marked {
			marked = append(marked, fmt.Sprint("n", i))
		}
	}
	for _, a := range arrowsOf(g.Nodes, g.Edges) {
		label := ""
		if a.label != "" {
			label = `|"` + mermaidText(a.label) + `"|`
		}
		fmt.Fprintf(&out, "  n%d -->%s n%d\n", a.from, label, a.to)
	}
	if marked != nil {
		fmt.Fprintf(&out, "  classDef marked stroke-width:3px\n  class %s marked\n", strings.Join(marked, ","))
	}
	return out.String()
}

// mermaidText writes as a code whatever Mermaid, or the Markdown and HTML inside its labels, could act on.
func mermaidText(text string) string {
	if text = oneLine(text); text == "" {
		return " "
	}
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "direction ", "direction\u00a0") { // a statement, even inside quotes
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,./-'", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

// oneLine drops what XML cannot hold and what would reorder the text around it.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0xFFFE || r == 0xFFFF
	}), " ")
}
