package history

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Meta's export tool puts its trailer on the "Summary:" line when the summary is empty.
var prTrailer = regexp.MustCompile(`(?mi)^(?:Summary: )?(?:Pull Request resolved|PR-URL):[ \t]*` +
	`(?:https?://[^/\s]+/([^/\s]+/[^/\s]+)/pull/|([^/\s]+/[^/\s#]+)?#)([1-9]\d{0,8})\b`)

// ParsePR reads the number of a pull request or an issue, written as "N" or "#N". It returns 0 for
// anything else.
func ParsePR(s string) int {
	n, err := strconv.ParseUint(strings.TrimPrefix(s, "#"), 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}

// MayBeSameRepository reports whether a pull request's number is plausible in a repository that has
// reached the number known. A fork's numbers are much smaller. The bound of one half is empirical.
func MayBeSameRepository(number, known int) bool { return 2*number >= known }

// IsByGitHub reports whether GitHub made the commit, as it does when it merges or squashes a pull request.
func (c *Commit) IsByGitHub() bool { return c.CommitterEmail == "noreply@github.com" }

// OwnPR returns the pull request that c's message names for it, by a trailer for the
// repository "owner/name" or else by its subject. It returns 0 for none.
func OwnPR(c *Commit, repository string) int {
	fromSubject := c.subjectPR()
	return cmp.Or(trailerPR(c.Message, repository, fromSubject), fromSubject)
}

// innerPR returns the pull request of a commit that a merge of pull request outer brought in.
// A number in such a commit's subject is often an issue or a fork's pull request. It counts only
// on a merge, or on a commit that GitHub squashed.
func innerPR(c *Commit, repository string, outer int) int {
	fromSubject := c.subjectPR()
	if fromTrailer := trailerPR(c.Message, repository, fromSubject); fromTrailer != 0 {
		return fromTrailer
	}
	if fromSubject != 0 && (c.IsMerge() || c.IsByGitHub()) && MayBeSameRepository(fromSubject, outer) {
		return fromSubject
	}
	return outer
}

// trailerPR returns the number in a "Pull Request resolved:" or "PR-URL:" trailer for this repository,
// or 0 if there is none. Of several, it prefers the one that equals fromSubject, and then the last.
func trailerPR(message, repository string, fromSubject int) int {
	if !strings.Contains(message, "esolved:") && !strings.Contains(message, "-URL:") {
		return 0 // a quick test, as the regexp is slow
	}
	var numbers []int
	for _, m := range prTrailer.FindAllStringSubmatch(message, -1) {
		if named := m[1] + m[2]; named == "" || strings.EqualFold(named, repository) {
			numbers = append(numbers, ParsePR(m[3]))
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
