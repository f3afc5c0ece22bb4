package screen

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"
)

// modeSet has a bit for each private mode that is simply on or off, in the order of flagModes.
type modeSet uint32

const (
	modeAppCursor modeSet = 1 << iota
	modeOrigin
	modeAutoWrap
	modeCursorShown
	modeKeypad
	modePaste
	modeSync
	modeSizeReports

	defaultModes = modeAutoWrap | modeCursorShown
)

// flagModes may only grow at its end, because checkpoints hold the bits.
var flagModes = [...]int{1, 6, 7, 25, 66, 2004, 2026, 2048, 5, 12, 1004, 1005, 1007, 1015, 2031}

func modeBit(mode int) modeSet {
	if i := slices.Index(flagModes[:], mode); i >= 0 {
		return 1 << i
	}
	return 0
}

func isAltMode(mode int) bool       { return mode == 47 || mode == 1047 || mode == 1049 }
func isMouseMode(mode int) bool     { return mode == 9 || mode == 1000 || mode == 1002 || mode == 1003 }
func isMouseEncoding(mode int) bool { return mode == 1006 || mode == 1016 }

// switches are the settings that a program can leave changed in a terminal. Zero is a fresh terminal.
type switches struct {
	Flipped modeSet // the modes that differ from defaultModes
	// AltMode, Mouse and MouseEncoding hold the number of the mode that is on, or 0.
	AltMode, Mouse, MouseEncoding int
	Insert, Newline               bool
	CursorShape, OtherKeys        int
	MainKeys, AltKeys             kittyKeys
}

func (w *switches) on(bit modeSet) bool { return (w.Flipped^defaultModes)&bit != 0 }
func (w *switches) alt() bool           { return w.AltMode != 0 }

func (w *switches) set(bit modeSet, on bool) {
	if w.on(bit) != on {
		w.Flipped ^= bit
	}
}

func (w *switches) setMode(mode int, on bool) {
	value := 0
	if on {
		value = mode
	}
	switch {
	case isAltMode(mode):
		if w.AltMode = value; !on {
			w.AltKeys = kittyKeys{}
		}
	case isMouseMode(mode):
		w.Mouse = value
	case isMouseEncoding(mode):
		w.MouseEncoding = value
	default:
		w.set(modeBit(mode), on)
	}
}

func (w *switches) escape(cmd ansi.Cmd) {
	if cmd == '=' || cmd == '>' {
		w.set(modeKeypad, cmd == '=')
	}
}

func (w *switches) csi(cmd ansi.Cmd, p params) {
	switch cmd {
	case 'h', 'l', question + 'h', question + 'l':
		on := cmd.Final() == 'h'
		for i := range p {
			switch mode := p.at(i); {
			case cmd.Prefix() != 0:
				w.setMode(mode, on)
			case mode == 4:
				w.Insert = on
			case mode == 20:
				w.Newline = on
			}
		}
	case bang + 'p':
		w.Flipped &^= modeAppCursor | modeOrigin | modeAutoWrap | modeCursorShown | modeKeypad
		w.Insert = false
	case space + 'q':
		w.CursorShape = p.at(0)
	case greater + 'm':
		if len(p) == 0 || p.at(0) == 4 {
			w.OtherKeys = p.at(1)
		}
	case greater + 'u', less + 'u', equals + 'u':
		if w.alt() {
			w.AltKeys.apply(cmd.Prefix(), p)
		} else {
			w.MainKeys.apply(cmd.Prefix(), p)
		}
	}
}

// appendChanges appends the sequences that take a fresh terminal to these switches, or with undo, back.
// It leaves out the modes in skip, and the buffers with their keyboard flags, whose order matters.
func (w *switches) appendChanges(b []byte, skip modeSet, undo bool) []byte {
	for i, mode := range flagModes {
		switch bit := modeSet(1) << i; {
		case w.Flipped&^skip&bit == 0:
		case bit == modeKeypad:
			b = append(b, pick(undo, "\x1b>", "\x1b=")...)
		default:
			b = fmt.Appendf(b, "\x1b[?%d%c", mode, pick(w.on(bit) != undo, 'h', 'l'))
		}
	}
	final := pick(undo, 'l', 'h')
	if w.Mouse != 0 && undo {
		// Some terminals keep each tracking mode apart, and programs set several.
		b = append(b, "\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?9l"...)
	} else if w.Mouse != 0 {
		b = fmt.Appendf(b, "\x1b[?%dh", w.Mouse)
	}
	if w.MouseEncoding != 0 {
		b = fmt.Appendf(b, "\x1b[?%d%c", w.MouseEncoding, final)
	}
	if w.Insert {
		b = fmt.Appendf(b, "\x1b[4%c", final)
	}
	if w.Newline {
		b = fmt.Appendf(b, "\x1b[20%c", final)
	}
	if w.CursorShape != 0 {
		b = fmt.Appendf(b, "\x1b[%d q", pick(undo, 0, w.CursorShape))
	}
	if w.OtherKeys != 0 {
		b = append(b, pick(undo, "\x1b[>4m", fmt.Sprintf("\x1b[>4;%dm", w.OtherKeys))...)
	}
	return b
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
