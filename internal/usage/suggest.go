package usage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// DidYouMean returns a suffix for an error message, "; did you mean a, b or c?", with up to three
// known words that are close to typed in edit distance. It returns "" if none is close.
func DidYouMean(typed string, known []string) string {
	const most = 3
	distance := map[string]int{}
	var near []string
	for _, word := range known {
		d := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(word))
		if _, seen := distance[word]; !seen && d <= max(2, len(typed)/2) && d < len(word) {
			distance[word] = d
			near = append(near, word)
		}
	}
	if len(near) == 0 {
		return ""
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(b, a))
	})
	return "; did you mean " + Alternatives(near[:min(most, len(near))]) + "?"
}

// Alternatives joins words as "a, b or c".
func Alternatives(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
