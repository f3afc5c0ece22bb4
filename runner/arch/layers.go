// Package arch says where a file lies in its project's architecture.
//
// It reads a repository's own settings as untrusted input, and runs nothing.
package arch

import (
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The layers.
const (
	Frontend     = "frontend"
	Backend      = "backend"
	Infra        = "infra"
	Unclassified = "unclassified"
)

// Names lists the layers in the order in which they are shown.
func Names() []string { return []string{Frontend, Backend, Infra, Unclassified} }

// Layers sorts paths into layers.
type Layers struct{ own, builtIn []rule }

// rule matches a run of path segments, each by a pattern in lower case.
type rule struct {
	layer    string
	segments []string
}

func builtInRules() (rules []rule) {
	for _, set := range [][2]string{
		{Frontend, `frontend client web webapp www ui views components pages templates static public assets styles hooks
			*.tsx *.jsx *.vue *.svelte *.astro *.html *.css *.scss *.less *.templ`},
		{Backend, `backend server api services handlers controllers routes middleware models db database migrations
			workers jobs cmd internal *.sql *.proto`},
		{Infra, `infra infrastructure deploy deployment deployments ops terraform k8s kubernetes helm ansible docker ci
			.ci .github .circleci .gitlab-ci.yml jenkinsfile dockerfile dockerfile.* *.dockerfile compose.yaml compose.yml
			docker-compose* *.tf *.tfvars`},
	} {
		for pattern := range strings.FieldsSeq(set[1]) {
			rules = append(rules, rule{set[0], []string{pattern}})
		}
	}
	return rules
}

// Of gives the layer of a path from the workspace root. The project's own rules come before all built-in ones.
func (l Layers) Of(file string) string {
	segments := strings.Split(fold(file), "/")
	for _, rules := range [][]rule{l.own, l.builtIn} {
		for start := range segments {
			for _, r := range rules {
				if r.matches(segments[start:]) {
					return r.layer
				}
			}
		}
	}
	return Unclassified
}

// fold hides letter case, and the two ways to write an accent.
func fold(name string) string { return norm.NFC.String(strings.ToLower(name)) }

func (r rule) matches(segments []string) bool {
	if len(segments) < len(r.segments) {
		return false
	}
	for i, pattern := range r.segments {
		if matched, _ := path.Match(pattern, segments[i]); !matched { // patterns were checked when they were read
			return false
		}
	}
	return true
}
