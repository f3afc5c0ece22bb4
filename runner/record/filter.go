package record

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"viewport/models"
)

// A filter is a bitmap with a bit for each sequence of one to four bytes in a folded text, so it can rule a query out
// without the text being unpacked. Three bytes would not do: a block of a log holds every triple of hex digits.
// Its length is a power of two. Filters are stored, so neither Fold nor gramBit may change.
const (
	filterOrder    = 18 // at most 32 KB
	minFilterBytes = 16
	maxFilterFill  = 0.35
)

// Fold appends text with each letter in one case. Every character stays one character.
func Fold(to, text []byte) []byte {
	const ones = 0x0101010101010101
	for len(text) > 0 {
		if len(text) >= 8 {
			if word := binary.LittleEndian.Uint64(text); word&(0x80*ones) == 0 {
				capitals := (word + (0x80-'A')*ones) &^ (word + (0x7f-'Z')*ones) & (0x80 * ones)
				to, text = binary.LittleEndian.AppendUint64(to, word|capitals>>2), text[8:]
				continue
			}
		}
		r, size := utf8.DecodeRune(text)
		to, text = utf8.AppendRune(to, unicode.ToLower(unicode.ToUpper(r))), text[size:]
	}
	return to
}

func gramBit(gram uint32) uint32 { return gram * 0x9e3779b1 >> (32 - filterOrder) }

func newFilter(text []byte) []byte {
	folded := scratch.Get().(*[]byte)
	defer scratch.Put(folded)
	*folded = Fold((*folded)[:0], text)
	var words [1 << filterOrder / 64]uint64
	set := func(gram uint32) {
		bit := gramBit(gram)
		words[bit/64] |= 1 << (bit % 64)
	}
	// Most sequences repeat, and looking one up costs less than setting its four bits.
	var recent [1 << 14]uint32
	var gram uint32
	for _, b := range *folded {
		gram = gram<<8 | uint32(b)
		if slot := &recent[gramBit(gram)>>(filterOrder-14)]; *slot != gram {
			*slot = gram
			set(gram)
			set(gram & 0xffffff)
			set(gram & 0xffff)
			set(gram & 0xff)
		}
	}
	set(0) // which recent takes as seen
	var filter []byte
	for _, word := range shrink(words[:]) {
		filter = binary.LittleEndian.AppendUint64(filter, word)
	}
	return filter
}

// shrink lays the halves of a bitmap over each other for as long as it stays sparse.
func shrink(words []uint64) []uint64 {
	for half := len(words) / 2; half*8 >= minFilterBytes; half /= 2 {
		ones := 0
		for i := range half {
			ones += bits.OnesCount64(words[i] | words[half+i])
		}
		if float64(ones) > maxFilterFill*64*float64(half) {
			break
		}
		for i := range half {
			words[i] |= words[half+i]
		}
		words = words[:half]
	}
	return words
}

// Probe is the bits that the filter of any text with a certain substring has.
type Probe []uint32

// NewProbe makes the probe for a folded substring.
func NewProbe(folded []byte) (probe Probe) {
	var gram uint32
	for i, b := range folded {
		gram = gram<<8 | uint32(b)
		probe = append(probe, gramBit(gram), gramBit(gram&0xffffff))
		if i < 4 {
			probe = append(probe, gramBit(gram&0xffff), gramBit(gram&0xff))
		}
	}
	return probe
}

// Passes reports whether the filter's text may hold the substring.
func (p Probe) Passes(filter []byte) bool {
	for _, bit := range p {
		if filter[int(bit/8)&(len(filter)-1)]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}

// TerminalEntry gives the search entry for a block of a run's transcript.
func (b *Block) TerminalEntry(runSeq int64) *models.SearchEntry {
	return &models.SearchEntry{RunSeq: runSeq, Kind: models.TerminalText, LastLine: b.Last(), LineCount: b.count, Filter: newFilter(b.Text)}
}

// AddText appends the lines of a text that is no part of a transcript, numbering them from 1.
func (b *Block) AddText(event int64, text string) {
	for line := range strings.Lines(text) {
		b.Add(b.count+1, event, time.Unix(0, 0), strings.TrimRight(line, "\r\n"))
	}
}

// Entry completes a search entry with the lines that AddText gave the block.
func (b *Block) Entry(entry models.SearchEntry) *models.SearchEntry {
	packed := b.Pack("")
	entry.LineCount, entry.Filter, entry.Marks, entry.Text = b.count, newFilter(b.Text), packed.Marks, packed.Text
	return &entry
}

// UnpackEntry gives the lines of a search entry.
func UnpackEntry(entry *models.FoundEntry) (*Block, error) {
	last := max(entry.LastLine, entry.LineCount)
	return UnpackBlock(&models.LineBlock{RunID: entry.RunID, FirstLine: last - entry.LineCount + 1, LastLine: last, Marks: entry.Marks, Text: entry.Text})
}
