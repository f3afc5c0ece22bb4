package demo

import (
	"bufio"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// key is a control character, an escape sequence, or text that was typed or pasted.
type key struct {
	text   string
	pasted bool
}

const (
	exitCommand = "/exit"

	escape     = "\x1b"
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

func readKeys(input io.Reader, keys chan<- key) {
	defer close(keys)
	reader := bufio.NewReader(input)
	for {
		r, _, err := reader.ReadRune()
		if err != nil {
			return
		}
		k := key{text: string(r)}
		if k.text == escape {
			k.text += readSequence(reader)
		}
		if k.text == pasteStart {
			k = key{readPaste(reader), true}
		}
		keys <- k
	}
}

// readSequence returns what belongs to an escape that was just read. One with
// nothing waiting behind it is the Esc key.
func readSequence(reader *bufio.Reader) string {
	if reader.Buffered() == 0 {
		return ""
	}
	first, _ := reader.ReadByte() // it is buffered
	switch first {
	case '\r':
		return "\r"
	case '[':
		sequence := "["
		for {
			c, err := reader.ReadByte()
			if sequence += string(rune(c)); err != nil || c >= '@' {
				return sequence
			}
		}
	}
	_ = reader.UnreadByte()
	return ""
}

func readPaste(reader *bufio.Reader) string {
	var pasted strings.Builder
	for {
		part, err := reader.ReadString('~')
		pasted.WriteString(part)
		if text, ended := strings.CutSuffix(pasted.String(), pasteEnd); ended || err != nil {
			return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		}
	}
}

// press applies a key and returns the prompt that it submits, if any.
func (t *terminal) press(k key) string {
	switch {
	case t.interrupt != nil && (k == key{text: escape} || k == key{text: "\x03"} && t.draft == ""):
		t.interrupt()
	case t.open != nil:
		if !k.pasted && k.text != "" {
			t.open.press(k.text)
		}
	case k.pasted || strings.IndexFunc(k.text, unicode.IsControl) < 0:
		t.draft += k.text
	case k.text == "\n" || k.text == escape+"\r":
		t.draft += "\n"
	case k.text == "\x7f" || k.text == "\b":
		_, size := utf8.DecodeLastRuneInString(t.draft)
		t.draft = t.draft[:len(t.draft)-size]
	case k.text == "\x03" || k.text == "\x15":
		t.draft = ""
	case k.text == "\x04" && t.draft == "":
		return exitCommand
	case k.text == "\r":
		prompt := strings.TrimSpace(t.draft)
		t.draft = ""
		return prompt
	}
	return ""
}

func (d *openDialog) press(text string) {
	choice := int(text[0]) - '1'
	switch text {
	case escape + "[A":
		d.cursor = max(d.cursor-1, 0)
	case escape + "[B":
		d.cursor = min(d.cursor+1, len(d.options)-1)
	case "\r":
		choice = d.cursor
	}
	if choice >= 0 && choice < len(d.options) && len(d.chosen) == 0 {
		d.chosen <- choice
	}
}
