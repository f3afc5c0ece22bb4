package screen

import "fmt"

const maxKittyStack = 16

// kittyKeys is one buffer's kitty keyboard flags. They are only tracked, for a real terminal that has them.
type kittyKeys struct {
	Base   int
	Pushed []int
}

func (k *kittyKeys) apply(prefix byte, p params) {
	switch prefix {
	case '>':
		k.Pushed = append(k.Pushed, p.at(0))
		k.Pushed = k.Pushed[max(len(k.Pushed)-maxKittyStack, 0):]
	case '<':
		k.Pushed = k.Pushed[:max(len(k.Pushed)-p.count(0), 0)]
	case '=':
		flags := &k.Base
		if n := len(k.Pushed); n > 0 {
			flags = &k.Pushed[n-1]
		}
		switch p.count(1) {
		case 1:
			*flags = p.at(0)
		case 2:
			*flags |= p.at(0)
		case 3:
			*flags &^= p.at(0)
		}
	}
}

func (k *kittyKeys) appendSet(b []byte) []byte {
	if k.Base != 0 {
		b = fmt.Appendf(b, "\x1b[=%du", k.Base)
	}
	for _, flags := range k.Pushed {
		b = fmt.Appendf(b, "\x1b[>%du", flags)
	}
	return b
}

func (k *kittyKeys) appendUndo(b []byte) []byte {
	if len(k.Pushed) > 0 {
		b = fmt.Appendf(b, "\x1b[<%du", len(k.Pushed))
	}
	if k.Base != 0 {
		b = append(b, "\x1b[=0u"...)
	}
	return b
}
