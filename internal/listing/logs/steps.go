package logs

import (
	"bytes"
	"regexp"
)

// steps tracks the markers that a CI runner puts in its log, such as "##[group]".
type steps struct {
	seen         bool
	inRunGroup   bool // in a group titled "Run …", which a user's own group may be too
	firstInGroup int  // the first candidate found in it
	isEcho       bool // that group turned out to be the runner's echo of a step's script
	checkoutLine int  // the line with the output of a checkoutQuery
}

// checkoutQuery is a command that prints one commit: the one checked out, not a listed one.
var checkoutQuery = regexp.MustCompile(`git(?:\.exe)?"? (?:rev-parse|log (?:-1|-n ?1)(?: |$))`)

// consumeRunnerLine reports whether l is the CI runner's own text, a marker or an echoed script,
// and updates s.steps. When a group turns out to be an echoed script, it removes the candidates
// already found in it.
func (s *scanner) consumeRunnerLine(l *line) bool {
	st, has := &s.steps, func(prefix string) bool { return bytes.HasPrefix(l.text, []byte(prefix)) }
	switch first := l.text[0]; {
	case first == '#' && has("##[group]"):
		*st = steps{seen: true, inRunGroup: has("##[group]Run "), firstInGroup: len(s.All)}
	case first == '#' && has("##[endgroup]"):
		*st = steps{seen: true}
	case first == '[' && (has("[command]") || has("[Pipeline]")), first == '#' && has("##[command]"):
		st.seen = true
		if checkoutQuery.Match(l.text) {
			st.checkoutLine = l.number + 1
		}
	case st.inRunGroup && l.indent == 0 && (has("shell: ") || string(l.text) == "with:"):
		s.All, st.isEcho = s.All[:min(len(s.All), st.firstInGroup)], true
	default:
		return st.isEcho
	}
	return true
}
