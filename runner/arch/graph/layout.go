package graph

import (
	"cmp"
	"math"
	"slices"
)

const (
	perRow         = 4 // boxes
	margin, gap    = 12.0, 18.0
	labelledArrows = 12 // with more, labels would hide the drawing
	sweeps         = 12
)

// cell has a place in a row: it is a node's box, an arrow's label, or a point that an arrow passes.
type cell struct {
	lines        []string
	row          int
	x, y, w, h   float64 // x and y are those of its middle
	above, below []*cell
}

// route runs down through one cell of each row. Two opposite arrows without labels share one.
type route struct {
	cells  []*cell
	arrows []arrow
}

// layout is a layered drawing. Boxes are in the even rows, and labels in the odd ones.
type layout struct {
	boxes         []*cell // by node
	rows          [][]*cell
	routes        []*route
	width, height float64
}

func arrange(boxes []*cell, arrows []arrow) *layout {
	l := &layout{boxes: boxes}
	l.assignRows(arrows)
	l.addRoutes(arrows)
	l.untangle()
	l.place()
	return l
}

func (l *layout) put(c *cell, row int) {
	for len(l.rows) <= row {
		l.rows = append(l.rows, nil)
	}
	c.row, l.rows[row] = row, append(l.rows[row], c)
}

// assignRows takes sources first, and in a cycle the node with the most arrows out, so that most arrows point down.
func (l *layout) assignRows(arrows []arrow) {
	var waiting []int
	for _, a := range arrows {
		waiting = append(waiting, a.from, a.to)
	}
	slices.Sort(waiting)
	waiting = slices.Compact(waiting)
	lowest := make([]int, len(l.boxes))
	for len(waiting) > 0 {
		in, out := make([]int, len(l.boxes)), make([]int, len(l.boxes))
		for _, a := range arrows {
			in[a.to]++
			out[a.from]++
		}
		next := slices.MinFunc(waiting, func(a, b int) int {
			return cmp.Or(min(in[a], 1)-min(in[b], 1), in[a]-out[a]-in[b]+out[b])
		})
		row := lowest[next]
		for row < len(l.rows) && len(l.rows[row]) == perRow {
			row += 2
		}
		l.put(l.boxes[next], row)
		waiting = slices.DeleteFunc(waiting, func(n int) bool { return n == next })
		arrows = slices.DeleteFunc(slices.Clone(arrows), func(a arrow) bool {
			if a.from != next && a.to != next {
				return false
			}
			other := a.from + a.to - next
			lowest[other] = max(lowest[other], row+2)
			return true
		})
	}
}

func (l *layout) addRoutes(arrows []arrow) {
	labelled := len(arrows) <= labelledArrows
	lone := map[[2]int]*route{}
	for _, a := range arrows {
		if r := lone[[2]int{a.to, a.from}]; r != nil && len(r.arrows) == 1 && !labelled {
			r.arrows = append(r.arrows, a)
			continue
		}
		top, bottom := l.boxes[a.from], l.boxes[a.to]
		if top.row > bottom.row {
			top, bottom = bottom, top
		}
		r := &route{cells: []*cell{top}, arrows: []arrow{a}}
		for row := top.row + 1; row < bottom.row; row++ {
			point := &cell{w: 6}
			if labelled && a.label != "" && row == top.row+1 {
				point.lines = wrap(a.label, 15, 5)
				point.w, point.h = widthOf(smallFont, point.lines...), float64(len(point.lines))*smallLine+4
			}
			l.put(point, row)
			r.cells = append(r.cells, point)
		}
		r.cells = append(r.cells, bottom)
		for i, c := range r.cells[1:] {
			c.above, r.cells[i].below = append(c.above, r.cells[i]), append(r.cells[i].below, c)
		}
		l.routes, lone[[2]int{a.from, a.to}] = append(l.routes, r), r
	}
}

// middle is the mean x of the neighbours, or the cell's own if there are none.
func (c *cell) middle(neighbours []*cell) (x float64) {
	if len(neighbours) == 0 {
		return c.x
	}
	for _, n := range neighbours {
		x += n.x
	}
	return x / float64(len(neighbours))
}

// untangle orders each row by where its cells' neighbours are, down and up in turn, and keeps the order with the fewest crossings.
func (l *layout) untangle() {
	best, fewest := slices.Clone(l.rows), math.MaxInt
	for sweep := range sweeps {
		for i := range l.rows {
			toward := func(c *cell) float64 { return c.middle(c.above) }
			if sweep%2 == 1 {
				i, toward = len(l.rows)-1-i, func(c *cell) float64 { return c.middle(c.below) }
			}
			l.rows[i] = slices.SortedStableFunc(slices.Values(l.rows[i]), func(a, b *cell) int { return cmp.Compare(toward(a), toward(b)) })
			for at, c := range l.rows[i] {
				c.x = float64(at) - float64(len(l.rows[i])-1)/2
			}
		}
		if n := l.crossings(); n < fewest {
			best, fewest = slices.Clone(l.rows), n
		}
	}
	l.rows = best
}

func (l *layout) crossings() (n int) {
	for _, row := range l.rows {
		var ends []float64 // of the lines that start further left
		for _, c := range row {
			for _, to := range c.below {
				for _, x := range ends {
					if x > to.x {
						n++
					}
				}
			}
			for _, to := range c.below {
				ends = append(ends, to.x)
			}
		}
	}
	return n
}

// place gives every cell its position. Boxes with no arrow go in rows of their own at the end.
func (l *layout) place() {
	for range 4 * sweeps {
		for _, row := range l.rows {
			align(row)
		}
	}
	linked := len(l.rows)
	loose := slices.DeleteFunc(slices.Clone(l.boxes), func(c *cell) bool { return len(c.above)+len(c.below) > 0 })
	for row := range slices.Chunk(loose, perRow) {
		align(row)
		l.rows = append(l.rows, row)
	}
	left, right, y := 0.0, 0.0, margin
	for i, row := range l.rows {
		height := 0.0
		for _, c := range row {
			left, right, height = min(left, c.x-c.w/2), max(right, c.x+c.w/2), max(height, c.h)
		}
		for _, c := range row {
			c.y, c.h = y+height/2, height // so that no curve between two rows meets a box
		}
		l.height = y + height + margin
		if y += height + gap; i < linked-1 {
			y += min(gap, 3*float64(len(row)+len(l.rows[i+1])))
		}
	}
	for _, c := range slices.Concat(l.rows...) {
		c.x += margin - left
	}
	l.width = right - left + 2*margin
}

// align moves a row's cells as near to their neighbours as their order and widths allow: cells that would collide move as one block.
func align(row []*cell) {
	type block struct{ sum, size float64 }
	var blocks []block
	offsets, end := make([]float64, len(row)), 0.0
	for i, c := range row {
		offsets[i], end = end+c.w/2, end+c.w+gap
		b := block{c.middle(slices.Concat(c.above, c.below))*0.97 - offsets[i], 1} // the slight pull to the axis stops a drawing from leaning
		for last := len(blocks) - 1; last >= 0 && blocks[last].sum/blocks[last].size > b.sum/b.size; last-- {
			b, blocks = block{b.sum + blocks[last].sum, b.size + blocks[last].size}, blocks[:last]
		}
		blocks = append(blocks, b)
	}
	i := 0
	for _, b := range blocks {
		for range int(b.size) {
			row[i].x = b.sum/b.size + offsets[i]
			i++
		}
	}
}

// port is where a route meets the side of a box, so that arrows leave it apart and in the order of where they go.
func (c *cell) port(side []*cell, toward *cell) float64 {
	before := 0.0
	for _, other := range side {
		if other.x < toward.x {
			before++
		}
	}
	return c.x + (c.w-16)*((before+0.5)/float64(len(side))-0.5)
}
