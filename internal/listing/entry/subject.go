package entry

import (
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

// LooksLikeTitle reports whether s starts as most subjects do: with a capital, a [tag] or a scope.
func LooksLikeTitle(s string) bool {
	word, _, hasSpace := strings.Cut(s, " ")
	return hasSpace && word != "" && (word[0] == '[' || word[0]-'A' < 26 || strings.HasSuffix(word, ":"))
}

func EndsInPR(title string) bool {
	return strings.Contains(title, "#") && history.SubjectPR(title) != 0
}
