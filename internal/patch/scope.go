package patch

import (
	"math"
	"slices"
	"strings"
)

// sameScope reports whether text with that indentation lies in the same function, class or
// block at a line of from as at a line of to. It knows no language: a scope is a line above
// with less indentation. One that only a single version has was edited, and says nothing.
func (a alignment) sameScope(from, to, indent int) bool {
	fromScopes, toScopes := scopes(a.from, from, indent), scopes(a.to, to, indent)
	for _, line := range fromScopes {
		if paired := a.match[line]; paired != unmatched && !slices.Contains(toScopes, paired) {
			return false
		}
	}
	for _, line := range toScopes {
		if paired := slices.Index(a.match, line); paired != unmatched && !slices.Contains(fromScopes, paired) {
			return false
		}
	}
	return true
}

func scopes(lines []string, below, indent int) (found []int) {
	for at := below - 1; at >= 0 && indent > 0; at-- {
		text := strings.TrimSpace(lines[at])
		if text == "" || strings.ContainsAny(text[:1], "{)]#/*") {
			continue // the end of a signature, a directive or a comment names no scope
		}
		if own := indentOf(lines[at : at+1]); own < indent {
			found, indent = append(found, at), own
		}
	}
	return found
}

// indentOf returns the indentation of the first line that is not blank.
func indentOf(lines []string) int {
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			return len(line) - len(strings.TrimLeft(line, " \t"))
		}
	}
	return math.MaxInt
}
