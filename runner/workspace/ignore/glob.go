package ignore

import "strings"

// matchName matches one path element. Unlike path.Match it works on bytes, and knows
// "[!a]" and "[[:digit:]]", as git does.
func matchName(glob, name string) bool {
	var retryGlob, retryName string
	canRetry := false
	for name != "" {
		if rest, ok := strings.CutPrefix(glob, "*"); ok {
			if !strings.ContainsAny(rest, `*?[\`) {
				return strings.HasSuffix(name, rest)
			}
			glob, retryGlob, retryName, canRetry = rest, rest, name, true
		} else if rest, ok := matchByte(glob, name[0]); ok {
			glob, name = rest, name[1:]
		} else if canRetry {
			retryName = retryName[1:]
			glob, name = retryGlob, retryName
		} else {
			return false
		}
	}
	return strings.Trim(glob, "*") == ""
}

// matchByte matches c against the first token of glob, and returns what follows the token.
func matchByte(glob string, c byte) (rest string, ok bool) {
	switch {
	case glob == "":
		return "", false
	case glob[0] == '?':
		return glob[1:], true
	case glob[0] == '[':
		return matchSet(glob[1:], c)
	}
	want, rest, ok := literal(glob)
	return rest, ok && want == c
}

func literal(glob string) (c byte, rest string, ok bool) {
	glob = strings.TrimPrefix(glob, `\`)
	if glob == "" {
		return 0, "", false
	}
	return glob[0], glob[1:], true
}

func matchSet(set string, c byte) (rest string, ok bool) {
	negated := strings.HasPrefix(set, "!") || strings.HasPrefix(set, "^")
	if negated {
		set = set[1:]
	}
	found := false
	for first := true; first || !strings.HasPrefix(set, "]"); first = false {
		if class, after, closed := strings.Cut(set, ":]"); closed && strings.HasPrefix(class, "[:") {
			found, set = found || inClass(class[2:], c), after
			continue
		}
		var low byte
		if low, set, ok = literal(set); !ok {
			return "", false
		}
		high := low
		if len(set) > 1 && set[0] == '-' && set[1] != ']' {
			high, set, _ = literal(set[1:])
		}
		found = found || c == low || low <= c && c <= high
	}
	return set[1:], found != negated
}

func inClass(class string, c byte) bool {
	ranges := map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f",
		"digit": "09", "graph": "!~", "lower": "az", "print": " ~", "punct": "!/:@[`{~",
		"space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
	}[class]
	for ; ranges != ""; ranges = ranges[2:] {
		if ranges[0] <= c && c <= ranges[1] {
			return true
		}
	}
	return false
}
