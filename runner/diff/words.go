package diff

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	// A removed line's counterpart is sought among this many added ones.
	pairReach = 12
	// Lines that share less of their text are unrelated, and marking their words would be noise.
	minLikeness = 0.5
	maxWords    = 400
)

// pair finds the added line that each removed line became. It puts the two on one row, and marks
// the bytes in which they differ. Lines before firstAdded are the removed ones.
func pair(lines []Line, contents []string, changed [][]bool, firstAdded int) {
	split := make([][]string, len(contents))
	for i, content := range contents {
		split[i] = words(content)
	}
	next, leftRow, rightRow := firstAdded, 0, 0
	placeAddedUpTo := func(end int) {
		for ; next < end; next++ {
			rightRow++
			lines[next].Row = rightRow
		}
	}
	for removed := range firstAdded {
		best, bestLikeness := 0, 0.0
		for added := next; added < min(next+pairReach, len(lines)); added++ {
			// The nearer line wins a close call, since a far one strands all the lines between.
			if l := likeness(split[removed], split[added]); l >= minLikeness && l > bestLikeness+0.1 {
				best, bestLikeness = added, l
			}
		}
		leftRow++
		if best > 0 {
			placeAddedUpTo(best)
			leftRow = max(leftRow, rightRow+1)
			rightRow = leftRow - 1
			placeAddedUpTo(best + 1)
			changed[removed], changed[best] = differences(split[removed], split[best])
		}
		lines[removed].Row = leftRow
	}
	placeAddedUpTo(len(lines))
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// words cuts a line into names, runs of blanks and single other characters. A line of too many gives none.
func words(line string) (all []string) {
	for line != "" {
		_, size := decode(line)
		if blanks := len(line) - len(strings.TrimLeft(line, " \t")); blanks > 0 {
			size = blanks
		}
		// Beyond ASCII each character stands alone, since many scripts put no space between words.
		for line[0] < 0x80 && isWordByte(line[0]) && size < len(line) && line[size] < 0x80 && isWordByte(line[size]) {
			size++
		}
		if all, line = append(all, line[:size]), line[size:]; len(all) > maxWords {
			return nil
		}
	}
	return all
}

// likeness is the share of two lines' words, blanks aside and in any order, that they have in common.
func likeness(a, b []string) float64 {
	unmatched := make(map[string]int, len(a))
	total, shared := 0, 0
	for _, word := range a {
		if !isBlank(word) {
			unmatched[word]++
			total++
		}
	}
	for _, word := range b {
		if !isBlank(word) {
			total++
		}
		if unmatched[word] > 0 {
			unmatched[word]--
			shared += 2
		}
	}
	return float64(shared) / float64(max(total, 1))
}

func isBlank(word string) bool { return word[0] == ' ' || word[0] == '\t' }

// differences says of each byte of two lines whether it lies in a word that the other line lacks.
func differences(a, b []string) (inA, inB []bool) {
	wordsA, wordsB := make([]bool, len(a)), make([]bool, len(b))
	for _, d := range lcs.DiffLines(a, b) {
		for i := d.Start; i < d.End; i++ {
			wordsA[i] = true
		}
		for i := d.ReplStart; i < d.ReplEnd; i++ {
			wordsB[i] = true
		}
	}
	return byByte(a, wordsA), byByte(b, wordsB)
}

// byByte spreads the words' marks over their bytes. A blank between marked words is marked too, so a phrase reads as one.
func byByte(words []string, marked []bool) (bytes []bool) {
	for i, word := range words {
		mark := marked[i] || isBlank(word) && i > 0 && i+1 < len(words) && marked[i-1] && marked[i+1]
		for range len(word) {
			bytes = append(bytes, mark)
		}
	}
	return bytes
}
