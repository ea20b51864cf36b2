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

// EndsInPR reports whether a title names its own PR, as GitHub's "Title (#12)" does.
func EndsInPR(title string) bool {
	return strings.Contains(title, "#") && history.SubjectPR(title) != 0
}
