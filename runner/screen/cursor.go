package screen

const tabWidth = 8

// cursor is what saving the cursor saves.
type cursor struct {
	// X equals the number of columns while a wrap is pending.
	X, Y int
	Pen  style
	// Graphics says which of G0 and G1 hold the line-drawing set, and Shift which of them is in use.
	Graphics [2]bool
	Shift    uint8
}

// moveTo puts the cursor at a place on the screen, or in origin mode at the nearest one in the region.
func (s *Screen) moveTo(x, y int) {
	top, bottom := 0, s.Rows-1
	if s.Switches.on(modeOrigin) {
		top, bottom = s.buffer().Top, s.buffer().Bottom
	}
	s.Cursor.X, s.Cursor.Y = clamp(x, 0, s.Cols-1), clamp(y, top, bottom)
}

// origin returns the row that programs count from.
func (s *Screen) origin() int {
	if s.Switches.on(modeOrigin) {
		return s.buffer().Top
	}
	return 0
}

func (s *Screen) position(x, y int) {
	s.moveTo(x, s.origin()+y)
	s.Climbed = false
}

// column returns the cursor's column, a pending wrap counting as the last one.
func (s *Screen) column() int { return min(s.Cursor.X, s.Cols-1) }

func (s *Screen) up(x, n int) {
	y := s.Cursor.Y - n
	if top := s.buffer().Top; s.Cursor.Y >= top {
		y = max(y, top)
	}
	s.moveTo(x, y)
	s.Climbed = true
}

func (s *Screen) down(x, n int) {
	y := s.Cursor.Y + n
	if bottom := s.buffer().Bottom; s.Cursor.Y <= bottom {
		y = min(y, bottom)
	}
	s.moveTo(x, y)
}

func (s *Screen) saveCursor() {
	saved := &s.buffer().Saved
	*saved = s.Cursor
	saved.X = s.column()
}

func (s *Screen) restoreCursor() {
	s.Cursor = s.buffer().Saved
	s.moveTo(s.Cursor.X, s.Cursor.Y)
}

// fitTabs cuts the tab stops to a width, or extends them with the default ones.
func fitTabs(tabs []bool, cols int) []bool {
	for x := len(tabs); x < cols; x++ {
		tabs = append(tabs, x%tabWidth == 0)
	}
	return tabs[:cols]
}

// moveTabs moves the cursor n tab stops in the direction of step.
func (s *Screen) moveTabs(n, step int) {
	x := s.Cursor.X
	for n > 0 && x < s.Cols && x+step >= 0 && x+step < s.Cols {
		if x += step; s.Tabs[x] {
			n--
		}
	}
	s.Cursor.X = x
}

// tab moves to the next stop. Over empty cells it leaves a trace, so that the transcript keeps the tab.
func (s *Screen) tab() {
	from, r := s.Cursor.X, s.buffer().Rows[s.Cursor.Y]
	s.moveTabs(1, 1)
	if to := s.Cursor.X; to == from {
		r.EdgeTabs[from-(s.Cols-1)]++
	} else if r.emptyBetween(from, to) {
		r.extend(from + 1)
		r.Cells[from].Glyph = tabOver(to - from)
	}
}
