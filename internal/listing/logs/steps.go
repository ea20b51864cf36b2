package logs

import (
	"bytes"
	"regexp"
)

// steps follows the markers that a runner puts in its log.
type steps struct {
	seen       bool
	inRunGroup bool // in a group titled "Run …", which a user's own group may be too
	firstOfRun int  // the first candidate found in it
	echoing    bool // that group has shown itself to be the runner's echo of a step
	incidental int  // the line that holds the answer to a question about the checkout
}

// checkoutQuery is a command that prints one commit: the one checked out, not a listed one.
var checkoutQuery = regexp.MustCompile(`git(?:\.exe)?"? (?:rev-parse|log (?:-1|-n ?1)(?: |$))`)

// followSteps reports whether l is the runner's own text: a marker, or an echoed script.
func (s *scanner) followSteps(l *line) bool {
	st, has := &s.steps, func(prefix string) bool { return bytes.HasPrefix(l.text, []byte(prefix)) }
	switch first := l.text[0]; {
	case first == '#' && has("##[group]"):
		*st = steps{seen: true, inRunGroup: has("##[group]Run "), firstOfRun: len(s.All)}
	case first == '#' && has("##[endgroup]"):
		*st = steps{seen: true}
	case first == '[' && (has("[command]") || has("[Pipeline]")), first == '#' && has("##[command]"):
		if st.seen = true; checkoutQuery.Match(l.text) {
			st.incidental = l.number + 1
		}
	case st.inRunGroup && l.indent == 0 && (has("shell: ") || string(l.text) == "with:"):
		s.All, st.echoing = s.All[:min(len(s.All), st.firstOfRun)], true
	default:
		return st.echoing
	}
	return true
}
