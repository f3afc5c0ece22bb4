package screen

import "strconv"

// style packs a foreground colour, a background colour and attributes. Zero is the default style.
type style uint64

// colour is 0 for the default, a palette index plus one, or trueColour plus 24 bits of RGB.
type colour uint32

const (
	trueColour colour = 1 << 24
	colourBits        = 25
	colourMask        = 1<<colourBits - 1
)

const (
	bold style = 1 << (2*colourBits + iota)
	dim
	italic
	blink
	inverse
	hidden
	strike
	overline
	underlined // the lowest of three bits that hold the kind of underline

	underlines = 7 * underlined
)

// attributes lists the SGR codes that turn each attribute on and off.
var attributes = [...]struct {
	bit     style
	on, off int
}{{bold, 1, 22}, {dim, 2, 22}, {italic, 3, 23}, {blink, 5, 25}, {inverse, 7, 27}, {hidden, 8, 28}, {strike, 9, 29}, {overline, 53, 55}}

func (s style) fg() colour { return colour(s & colourMask) }
func (s style) bg() colour { return colour(s >> colourBits & colourMask) }

func (s style) withFG(c colour) style { return s&^colourMask | style(c) }
func (s style) withBG(c colour) style { return s&^(colourMask<<colourBits) | style(c)<<colourBits }

// fill is the style that erasing with this pen leaves behind.
func (s style) fill() style { return s & (colourMask << colourBits) }

// apply returns the style after an SGR sequence.
func (s style) apply(p params) style {
	if len(p) == 0 {
		return 0
	}
	for len(p) > 0 {
		n := 1
		for n < len(p) && p[n-1].HasMore() {
			n++
		}
		switch code := p.at(0); {
		case code == 0:
			s = 0
		case code == 38 || code == 48 || code == 58:
			var c colour
			if c, n = extendedColour(p, n); code == 38 {
				s = s.withFG(c)
			} else if code == 48 {
				s = s.withBG(c)
			}
		case code >= 30 && code <= 39 || code >= 90 && code <= 97:
			s = s.withFG(basicColour(code - 30))
		case code >= 40 && code <= 49 || code >= 100 && code <= 107:
			s = s.withBG(basicColour(code - 40))
		case code == 4 && n > 1:
			s = s&^underlines | style(min(p.at(1), 5))*underlined
		case code == 4:
			s = s&^underlines | underlined
		case code == 21:
			s = s&^underlines | 2*underlined
		case code == 24:
			s &^= underlines
		default:
			s = s.switched(code)
		}
		p = p[min(n, len(p)):]
	}
	return s
}

func (s style) switched(code int) style {
	for i := range attributes {
		if a := &attributes[i]; code == a.on {
			return s | a.bit
		} else if code == a.off {
			s &^= a.bit
		}
	}
	return s
}

// basicColour takes an SGR code less 30 for a foreground, or less 40 for a background.
func basicColour(n int) colour {
	switch {
	case n < 8:
		return colour(n + 1)
	case n >= 60:
		return colour(n - 60 + 8 + 1)
	}
	return 0
}

// extendedColour reads SGR 38, 48 or 58, whose first `joined` parameters are joined by colons.
// It returns the colour and the number of parameters used.
func extendedColour(p params, joined int) (colour, int) {
	c, n := colour(0), 2
	switch p.at(1) {
	case 5:
		c, n = colour(p.at(2)&0xff+1), 3
	case 2:
		red := 2
		if joined >= 6 {
			red = 3 // after a colour space
		}
		c, n = trueColour|colour(p.at(red)&0xff<<16|p.at(red+1)&0xff<<8|p.at(red+2)&0xff), 5
	}
	if joined > 1 {
		n = joined
	}
	return c, n
}

// appendTo appends the SGR sequence that selects the style from any other.
func (s style) appendTo(b []byte) []byte {
	b = append(b, "\x1b[0"...)
	for _, a := range attributes {
		if s&a.bit != 0 {
			b = appendParams(b, a.on)
		}
	}
	if kind := s & underlines / underlined; kind == 1 {
		b = appendParams(b, 4)
	} else if kind > 1 {
		b = append(b, ';', '4', ':', '0'+byte(kind))
	}
	return append(s.bg().appendTo(s.fg().appendTo(b, 30), 40), 'm')
}

func (c colour) appendTo(b []byte, base int) []byte {
	switch index := int(c) - 1; {
	case c == 0:
		return b
	case c >= trueColour:
		return appendParams(b, base+8, 2, int(c>>16&0xff), int(c>>8&0xff), int(c&0xff))
	case index < 8:
		return appendParams(b, base+index)
	case index < 16:
		return appendParams(b, base+60+index-8)
	default:
		return appendParams(b, base+8, 5, index)
	}
}

func appendParams(b []byte, values ...int) []byte {
	for _, v := range values {
		b = strconv.AppendInt(append(b, ';'), int64(v), 10)
	}
	return b
}
