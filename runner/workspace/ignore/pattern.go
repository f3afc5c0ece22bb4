package ignore

import "strings"

// pattern is one line of an ignore file.
type pattern struct {
	negated, dirOnly bool
	anchored         bool     // matched against the whole path, not its last name
	segments         []string // one glob per path element; anyDepth spans elements
}

const anyDepth = "**"

func parse(text string, foldCase bool) []pattern {
	if foldCase {
		text = lowerASCII(text)
	}
	var patterns []pattern
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		line = trimUnescapedSpaces(strings.TrimSuffix(line, "\r"))
		if line == "" || line[0] == '#' {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirOnly = strings.CutSuffix(line, "/")
		p.anchored = strings.Contains(line, "/")
		p.segments = splitSegments(strings.TrimPrefix(line, "/"))
		for i, s := range p.segments {
			if len(s) > 2 && strings.Trim(s, "*") == "" {
				p.segments[i] = anyDepth
			}
		}
		// A final "/**" matches what is inside a folder, but not the folder itself.
		if p.anchored && p.segments[len(p.segments)-1] == anyDepth {
			p.segments = append(p.segments, "*")
		}
		patterns = append(patterns, p)
	}
	return patterns
}

// splitSegments splits at slashes, except those inside a set such as "[^/]".
func splitSegments(glob string) []string {
	var segments []string
	for rest := glob; rest != ""; {
		slash := rest[0] == '/' || strings.HasPrefix(rest, `\/`)
		before := glob[:len(glob)-len(rest)]
		if rest, _ = matchByte(rest, 0); slash {
			segments, glob = append(segments, before), rest
		}
	}
	return append(segments, glob)
}

func trimUnescapedSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && len(trimmed) < len(line) {
		return line[:len(trimmed)+1]
	}
	return trimmed
}

// matches backtracks only to the latest wildcard, so no pattern takes exponential time.
func (p *pattern) matches(path, name string) bool {
	if !p.anchored {
		return matchName(p.segments[0], name)
	}
	next, retry, retryPath := 0, -1, ""
	for path != "" {
		element, rest, _ := strings.Cut(path, "/")
		switch {
		case next < len(p.segments) && p.segments[next] == anyDepth:
			next++
			retry, retryPath = next, path
		case next < len(p.segments) && matchName(p.segments[next], element):
			next, path = next+1, rest
		case retry >= 0:
			_, retryPath, _ = strings.Cut(retryPath, "/")
			next, path = retry, retryPath
		default:
			return false
		}
	}
	return next == len(p.segments)
}
