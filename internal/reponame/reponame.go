// Package reponame says what the name of a repository on GitHub, OWNER/NAME, looks like. It
// imports nothing of ours.
package reponame

import (
	"regexp"
	"strings"
)

// Pattern is a regular expression, with no groups or anchors, for finding a name in text.
const Pattern = `[\w-]+/[\w.-]+`

// An owner on GitHub Enterprise Server can have a dot. Pattern leaves that out, because in text
// such a word is far more often a host.
var whole = regexp.MustCompile(`^\w[\w.-]*/[\w.-]+$`)

// Valid reports whether s is a name. A valid name is safe to put in the path of a URL.
func Valid(s string) bool {
	return whole.MatchString(s) && !strings.HasSuffix(s, "/.") && !strings.HasSuffix(s, "/..")
}
