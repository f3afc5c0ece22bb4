package screen

import (
	"hash/crc32"
	"slices"
)

// textHash tells lines apart. It is the same in every process, because checkpoints hold it.
func textHash(text []byte) uint64 {
	return uint64(crc32.ChecksumIEEE(text))<<32 | uint64(crc32.Checksum(text, crc32.MakeTable(crc32.Castagnoli)))
}

// seen is a ring of the hashes of the last lines that a painting program put in the transcript.
type seen struct {
	Hashes []uint64
	Oldest int
}

func (s *seen) has(hash uint64) bool { return slices.Contains(s.Hashes, hash) }

func (s *seen) add(hash uint64) {
	if len(s.Hashes) < seenLines {
		s.Hashes = append(s.Hashes, hash)
		return
	}
	s.Hashes[s.Oldest] = hash
	s.Oldest = (s.Oldest + 1) % seenLines
}
