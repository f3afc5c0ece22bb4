package redact

import (
	"bytes"
	"slices"
	"strings"
)

// format is a kind of key: a prefix of three bytes or more, then letters, digits and some signs.
type format struct {
	prefix       string
	signs        string
	least, usual int // lengths after the prefix; usual is 0 where it varies
}

const (
	privateKeyPrefix = "-BEGIN"
	urlPrefix        = "://"
	base64Signs      = "+/="
	maxKeyLength     = 16 << 10
)

func formats() (list []format) {
	for _, f := range []format{
		{"sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk- xai-", "-_", 20, 0}, // Anthropic, OpenAI, OpenRouter, xAI
		{"ghp_ gho_ ghu_ ghs_ ghr_ npm_", "", 30, 36},                           // GitHub, npm
		{"github_pat_", "_", 22, 82},
		{"glpat- pypi-AgE GOCSPX-", "-_", 20, 0},           // GitLab, PyPI, Google OAuth
		{"AKIA ASIA", "", 16, 16},                          // AWS
		{"AIza", "-_", 30, 35},                             // Google
		{"xoxb- xoxp- xoxa- xoxs- xapp-", "-", 20, 0},      // Slack
		{"sk_live_ sk_test_ rk_live_ whsec_", "", 16, 0},   // Stripe
		{"hf_", "", 30, 34},                                // Hugging Face
		{"eyJhbGci eyJ0eXAi eyJraWQi ya29.", "-_.", 30, 0}, // JSON Web Tokens, Google access tokens
		{prefix: privateKeyPrefix + " " + urlPrefix},
	} {
		for prefix := range strings.FieldsSeq(f.prefix) {
			list = append(list, format{prefix, f.signs, f.least, f.usual})
		}
	}
	return list
}

// formatAt gives the secret of a well-known format that begins at a place in the view, or the empty span.
func (r *Redactor) formatAt(at int) span {
	v := &r.view
	for _, f := range r.formats {
		switch {
		case f.prefix[0] != v.text[at] || !v.has(at, f.prefix):
		case f.prefix == privateKeyPrefix:
			return v.privateKey(at)
		case f.prefix == urlPrefix:
			return v.password(at + len(urlPrefix))
		case f.prefix == "sk-" && at > 0 && isLetter(v.text[at-1]) && v.at[at-1]+1 == v.at[at]: // as in "task-"
		default:
			return v.key(at, f)
		}
	}
	return span{}
}

// key follows a key across line ends, for as long as it is too short or what follows looks like more of it.
func (v *view) key(at int, f format) span {
	body := at + len(f.prefix)
	for i := at + 1; i < body; i++ {
		if v.gapBefore(i) == spaced {
			return span{}
		}
	}
	to := body
	for to < len(v.text) && to-at < maxKeyLength && v.gapBefore(to) != spaced {
		end := v.word(to, f.signs)
		wanted := to-body < f.least || end-body == f.usual || (f.usual == 0 || end-body < f.usual) && looksRandom(v.text[to:end])
		if end == to || !wanted || to-body >= f.least && v.has(to, f.prefix) {
			break
		}
		to = end
	}
	text := v.text[body:to]
	if len(text) < f.least || f.least == f.usual && !bytes.Equal(text[:f.usual], bytes.ToUpper(text[:f.usual])) ||
		len(f.prefix) == 3 && !looksRandom(text) && bytes.ContainsAny(text, "-_") { // a name such as sk-learn-pipeline-helpers
		return span{}
	}
	return span{at, to}
}

// looksRandom tells a piece of a key from a word.
func looksRandom(text []byte) bool {
	within := func(low, high byte) func(byte) bool { return func(b byte) bool { return low <= b && b <= high } }
	return len(text) > 1 && slices.ContainsFunc(text[1:], within('A', 'Z')) && slices.ContainsFunc(text, within('a', 'z')) ||
		len(text) >= 16 && slices.ContainsFunc(text, within('0', '9'))
}

// privateKey gives the body of a PEM or PGP private key, which may have been cut short.
func (v *view) privateKey(at int) span {
	const kind, longLine, reach = "PRIVATEKEY", 20, 200
	name := bytes.Index(v.text[at:min(at+40, len(v.text))], []byte(kind))
	if name < 0 {
		return span{}
	}
	from := at + name + len(kind)
	if v.has(from, "BLOCK") {
		from += len("BLOCK")
	}
	for from < len(v.text) && v.text[from] == '-' {
		from++
	}
	to := from
	// A key that a patch shows only in part must not take the next header with it.
	for i := from; i < len(v.text) && i-to < reach && i-from < maxKeyLength && !v.has(i, "@@") && !v.has(i, "diff--git") && !v.has(i, `\Nonewline`); {
		if to > from && v.has(i, "-----END") {
			return span{from, i}
		}
		end := v.word(i, base64Signs)
		if end-i >= longLine {
			to = end
		}
		i = max(end, i+1)
	}
	return span{from, to}
}

// password gives the password of a URL whose authority begins at a place.
func (v *view) password(from int) span {
	colon := 0
	for i := from; i < min(from+300, len(v.text)) && v.gapBefore(i) != spaced; i++ {
		switch b := v.text[i]; {
		case b == '@' && colon > 0:
			return span{colon + 1, i}
		case b == ':' && colon == 0:
			colon = i
		case colon > 0 && i > colon+1 && v.gapBefore(i) == wrapped && len(bytes.Trim(v.text[colon+1:i], "0123456789")) == 0: // a port
			return span{}
		case strings.IndexByte("/@\"'`<>{}[]", b) >= 0, colon > 0 && i == colon+1 && (b == '*' || b == '$'):
			return span{}
		}
	}
	return span{}
}
