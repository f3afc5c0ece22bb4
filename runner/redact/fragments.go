package redact

import (
	"bytes"
	"encoding/binary"
)

const (
	fragmentLength = 8
	maxFragments   = 100_000
)

// fragments remembers short pieces of the secrets that were found whole. A full-screen program draws only the cells
// that changed, so its output has a secret with holes wherever the screen happened to hold the right character.
type fragments struct {
	known map[uint64]bool
	hints [1 << 16]bool
}

func fragmentHint(piece uint64) uint16 { return hintOf(piece, 0x9e3779b97f4a7c15) }

// learn passes over pieces with no digit or inner capital, which could be ordinary words.
func (f *fragments) learn(secret []byte) {
	if f.known == nil {
		f.known = map[uint64]bool{}
	}
	for ; len(secret) >= fragmentLength && len(f.known) < maxFragments; secret = secret[1:] {
		if piece := secret[:fragmentLength]; looksRandom(piece) || bytes.ContainsAny(piece, "0123456789") {
			word := binary.BigEndian.Uint64(piece)
			f.known[word], f.hints[fragmentHint(word)] = true, true
		}
	}
}

func (f *fragments) appendFound(found []span, text []byte) []span {
	if len(f.known) == 0 {
		return found
	}
	var last uint64
	for i, b := range text {
		if last = last<<8 | uint64(b); f.hints[fragmentHint(last)] && f.known[last] {
			found = append(found, span{i + 1 - fragmentLength, i + 1})
		}
	}
	return found
}
