package diff

import (
	"sync"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

const (
	// This much of a file is read from its start, so that a line inside a long string or comment gets
	// its colour. Further down, reading begins at the first line shown.
	headBytes = 96 << 10
	// Colour is a convenience: past this time the rest of a side stays plain.
	syntaxBudget = time.Second
)

// Class is the part that a piece of text plays.
type Class uint8

// The classes of text.
const (
	Plain Class = iota
	Keyword
	Literal
	Function
	Comment
	Unseen // it stands for a character that would not show
)

// syntax classifies the bytes of one side of a file.
type syntax struct {
	raw   string
	lexer func() chroma.Lexer
	head  []Class
	spent time.Duration
}

func newSyntax(path, raw string) *syntax {
	return &syntax{raw: raw, lexer: sync.OnceValue(func() chroma.Lexer { return lexers.Match(path) })}
}

// classes gives the class of each byte in a stretch, or nil if it is to stay plain.
func (s *syntax) classes(from, to int) []Class {
	switch {
	case s.lexer() == nil || to-from > 2*partBytes:
		return nil
	case to > headBytes:
		return s.classify(s.raw[from:to])
	case s.head == nil:
		s.head = s.classify(s.raw[:min(len(s.raw), headBytes)])
	}
	return s.head[from:to]
}

func (s *syntax) classify(source string) (classes []Class) {
	classes = make([]Class, len(source))
	if s.spent > syntaxBudget {
		return classes
	}
	began := time.Now()
	defer func() {
		_ = recover() // a lexer panics when one of its patterns takes too long
		s.spent += time.Since(began)
	}()
	tokens, err := s.lexer().Tokenise(&chroma.TokeniseOptions{State: "root"}, source)
	if err != nil {
		return classes
	}
	at := 0
	for token := range tokens {
		class := classOf(token.Type)
		// A token's bytes are not the source's where that is not UTF-8, but its characters are as many.
		for range token.Value {
			_, size := utf8.DecodeRuneInString(source[at:])
			for end := at + size; at < end; at++ {
				classes[at] = class
			}
		}
		if s.spent+time.Since(began) > syntaxBudget {
			break
		}
	}
	return classes
}

func classOf(token chroma.TokenType) Class {
	switch {
	case token.InCategory(chroma.Keyword), token.InSubCategory(chroma.CommentPreproc), token == chroma.OperatorWord,
		token == chroma.GenericHeading, token == chroma.GenericSubheading:
		return Keyword
	case token.InSubCategory(chroma.LiteralString), token.InSubCategory(chroma.LiteralNumber):
		return Literal
	case token.InCategory(chroma.Comment):
		return Comment
	case token == chroma.NameFunction, token == chroma.NameClass, token == chroma.NameTag, token == chroma.NameBuiltin, token == chroma.NameDecorator:
		return Function
	}
	return Plain
}
