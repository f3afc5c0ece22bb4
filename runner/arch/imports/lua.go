package imports

import (
	"path"
	"slices"
	"strings"
)

// parseLua finds require with a literal name, also through pcall.
func parseLua(text string) (references []reference) {
	tokens := luaTokens(text)
	for i, token := range tokens {
		if token != "require" || i > 0 && (tokens[i-1] == "." || tokens[i-1] == ":") {
			continue
		}
		rest := tokens[i+1:]
		protected := i >= 2 && slices.Equal(tokens[i-2:i+1], []string{"pcall", "(", "require"})
		if len(rest) > 2 && (rest[0] == "(" || protected && rest[0] == ",") && rest[2] == ")" {
			rest = rest[1:]
		}
		if len(rest) > 0 && len(rest[0]) > 1 && rest[0][0] == '"' {
			name := rest[0][1:]
			references = append(references, reference{specifier: name, tail: name[strings.LastIndexAny(name, "./")+1:]})
		}
	}
	return references
}

// luaTokens gives words, signs, and strings, which start with a double quote and have no closing one.
func luaTokens(text string) (tokens []string) {
	for i, end := 0, 0; i < len(text); i = end {
		end = i + 1
		switch c := text[i]; {
		case c <= ' ':
		case strings.HasPrefix(text[i:], "--"):
			if closing := longBracket(text[i+2:]); closing != "" {
				end = after(text, i, closing)
			} else {
				end = after(text, i, "\n")
			}
		case longBracket(text[i:]) != "":
			closing := longBracket(text[i:])
			end = after(text, i+len(closing), closing)
			tokens = append(tokens, `"`+strings.TrimSuffix(text[i+len(closing):end], closing))
		case c == '"' || c == '\'':
			end = afterString(text, i+1, text[i:i+1])
			tokens = append(tokens, `"`+strings.TrimSuffix(text[i+1:end], text[i:i+1]))
		default:
			for end < len(text) && (inWord(c) && inWord(text[end]) || c == '.' && text[end] == '.') {
				end++
			}
			tokens = append(tokens, text[i:end])
		}
	}
	return tokens
}

func inWord(c byte) bool { return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

// longBracket gives what closes the [[ or [=[ with which text starts, if it does.
func longBracket(text string) string {
	rest, opens := strings.CutPrefix(text, "[")
	if !opens {
		return ""
	}
	if past := strings.TrimLeft(rest, "="); strings.HasPrefix(past, "[") {
		return "]" + rest[:len(rest)-len(past)] + "]"
	}
	return ""
}

// resolveLua tries ?.lua and ?/init.lua from each folder above, and from its lua and src. Inside a lua folder, names start there.
func (q *query) resolveLua(dir, name string) string {
	if at := strings.LastIndex("/"+dir+"/", "/lua/"); at >= 0 {
		dir = dir[:at+len("lua")]
	}
	for base := range upward(dir) {
		for _, start := range []string{"lua", "", "src"} {
			at := path.Join(base, start, strings.ReplaceAll(name, ".", "/"))
			if found := q.file(at+".lua", path.Join(at, "init.lua")); found != "" {
				return found
			}
		}
	}
	return ""
}
