package graph

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// An SVG holds the first MaxNodes nodes and the first MaxEdges edges among them, and says what it left out.
const MaxNodes, MaxEdges = 60, 200

const (
	labelFont, labelLine = 13.0, 17.0
	smallFont, smallLine = 11.0, 14.0
	smallestScale        = 0.75 // a narrower page scrolls the drawing
	headLength           = 8.0
)

// SVG draws the graph as one element, fit for a page or a file. It has no script, link or id, and takes the text's colour.
// The labels of edges are drawn while there are few of them, and are always tooltips.
func (g Graph) SVG() string {
	nodes := g.Nodes[:min(len(g.Nodes), MaxNodes)]
	arrows := arrowsOf(nodes, g.Edges)
	arrows = arrows[:min(len(arrows), MaxEdges)]
	boxes := make([]*cell, len(nodes))
	for i, node := range nodes {
		lines, note := wrap(oneLine(node.Label), 24, 4), noteOf(node)
		boxes[i] = &cell{
			lines: lines, w: max(72, widthOf(labelFont, lines...), widthOf(smallFont, note...)) + 20,
			h: float64(len(lines))*labelLine + float64(len(note))*smallLine + 18,
		}
	}
	l := arrange(boxes, arrows)

	var out strings.Builder
	for _, r := range l.routes {
		for _, a := range r.arrows {
			title := strings.TrimSuffix(nodes[a.from].Label+" → "+nodes[a.to].Label+": "+a.label, ": ")
			fmt.Fprintf(&out, `<g class="edge"><title>%s</title>`, escape(title))
			r.draw(&out, boxes[a.from] == r.cells[0])
			out.WriteString("</g>")
		}
	}
	for i, node := range nodes {
		drawNode(&out, node, boxes[i])
	}
	if all := len(arrowsOf(g.Nodes, g.Edges)); len(nodes) < len(g.Nodes) || len(arrows) < all {
		text := fmt.Sprintf("Showing %d of %d boxes and %d of %d arrows", len(nodes), len(g.Nodes), len(arrows), all)
		l.width = max(l.width, widthOf(smallFont, text))
		drawLines(&out, "note", smallFont, smallLine, l.width/2, l.height, []string{text})
		l.height += smallLine + margin
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" class="graph" role="img" aria-label="%s" width="%.0[2]f" height="%.0[3]f" `+
		`viewBox="0 0 %.0[2]f %.0[3]f" style="min-width:%.0[5]fpx" font-family="system-ui, sans-serif" text-anchor="middle" fill="currentColor">%[4]s</svg>`,
		escape(g.Title), l.width, l.height, out.String(), l.width*smallestScale)
}

func escape(text string) string { return html.EscapeString(oneLine(text)) }

func noteOf(node Node) []string { return wrap(oneLine(node.Note), 28, 1) }

func drawNode(out *strings.Builder, node Node, box *cell) {
	class, stroke, note := "node", 1, noteOf(node)
	if node.Marked {
		class, stroke = "node marked", 2
	}
	fmt.Fprintf(out, `<g class="%s"><title>%s</title><rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="8" `+
		`fill="none" stroke="currentColor" stroke-width="%d"/>`, class, escape(node.Label), box.x-box.w/2, box.y-box.h/2, box.w, box.h, stroke)
	labelHeight := float64(len(box.lines)) * labelLine
	top := box.y - (labelHeight+float64(len(note))*smallLine)/2
	drawLines(out, "name", labelFont, labelLine, box.x, top, box.lines)
	drawLines(out, "note", smallFont, smallLine, box.x, top+labelHeight, note)
	out.WriteString("</g>")
}

func drawLines(out *strings.Builder, class string, font, height, x, top float64, lines []string) {
	for i, line := range lines {
		fmt.Fprintf(out, `<text class="%s" x="%.1f" y="%.1f" font-size="%.0f">%s</text>`, class, x, top+float64(i)*height+font, font, escape(line))
	}
}

// draw writes one of a route's arrows. The line breaks off around its label.
func (r *route) draw(out *strings.Builder, down bool) {
	last := len(r.cells) - 1
	top, bottom := r.cells[0], r.cells[last]
	x, y := top.port(top.below, r.cells[1]), top.y+top.h/2
	endX, endY := bottom.port(bottom.above, r.cells[last-1]), bottom.y-bottom.h/2
	tipX, tipY, back := x, y, headLength
	if down {
		tipX, tipY, back = endX, endY, -headLength
	}
	both := len(r.arrows) == 2
	if down || both {
		endY -= headLength
	}
	if !down || both {
		y += headLength
	}
	fmt.Fprintf(out, `<path fill="none" stroke="currentColor" d="M%.1f %.1f`, x, y)
	passed := slices.DeleteFunc(slices.Clone(r.cells[1:last]), func(c *cell) bool { return c.h == 0 }) // an empty row needs no bend
	for _, c := range append(passed, &cell{x: endX, y: endY}) {
		toX, toY := c.x, c.y-c.h/2
		fmt.Fprintf(out, "C%.1f %.1f %.1f %.1[2]f %.1[3]f %.1[4]f", x, (y+toY)/2, toX, toY)
		if c.lines != nil {
			text := float64(len(c.lines))*smallLine + 4
			fmt.Fprintf(out, "v%.1fm0 %.1f", (c.h-text)/2, text)
		}
		x, y = toX, c.y+c.h/2
		fmt.Fprintf(out, "V%.1f", y)
	}
	fmt.Fprintf(out, `"/><path d="M%.1f %.1fl-3.5 %.0fh7z"/>`, tipX, tipY, back)
	label := r.cells[1]
	drawLines(out, "note", smallFont, smallLine, label.x, label.y-float64(len(label.lines))*smallLine/2, label.lines)
}
