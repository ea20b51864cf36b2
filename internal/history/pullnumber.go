package history

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Meta's export tool puts its trailer on the "Summary:" line when the summary is empty.
var prTrailer = regexp.MustCompile(`(?mi)^(?:Summary: )?(?:Pull Request resolved|PR-URL):[ \t]*` +
	`(?:https?://[^/\s]+/([^/\s]+/[^/\s]+)/pull/|([^/\s]+/[^/\s#]+)?#)([1-9]\d{0,8})\b`)

// OwnPR returns the pull request that c's message names for it, by a trailer for the
// repository "owner/name" or else by its subject. It returns 0 for none.
func OwnPR(c *Commit, repository string) int {
	fromSubject := SubjectPR(c.Subject())
	return cmp.Or(trailerPR(c.Message, repository, fromSubject), fromSubject)
}

// innerPR returns the pull request of a commit that a merge of pull request outer brought in.
// A number in such a commit's subject is often an issue or a fork's pull request. A fork's
// numbers are small, and only GitHub itself adds one to a squashed commit.
func innerPR(c *Commit, repository string, outer int) int {
	fromSubject := SubjectPR(c.Subject())
	if fromTrailer := trailerPR(c.Message, repository, fromSubject); fromTrailer != 0 {
		return fromTrailer
	}
	byGitHub := c.IsMerge() || c.CommitterEmail == "noreply@github.com"
	if fromSubject != 0 && byGitHub && 2*fromSubject >= outer {
		return fromSubject
	}
	return outer
}

// trailerPR returns the trailer that agrees with the subject, else the last one.
func trailerPR(message, repository string, fromSubject int) int {
	if !strings.Contains(message, "esolved:") && !strings.Contains(message, "-URL:") {
		return 0 // spares most messages the pattern
	}
	var numbers []int
	for _, m := range prTrailer.FindAllStringSubmatch(message, -1) {
		if named := m[1] + m[2]; named == "" || strings.EqualFold(named, repository) {
			numbers = append(numbers, number(m[3]))
		}
	}
	switch {
	case slices.Contains(numbers, fromSubject):
		return fromSubject
	case len(numbers) > 0:
		return numbers[len(numbers)-1]
	}
	return 0
}
