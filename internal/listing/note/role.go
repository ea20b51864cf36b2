package note

import "strings"

// role says whether a reference can be the note's own, judging by the words before it.
type role uint8

const (
	unqualified role = iota // no word makes it the object of a sentence
	weak                    // it is the note's own only if there is no better one: "in #12", "see #12"
	mention                 // the note speaks about it: "closes #12", "regression from #12"
)

type wordSet map[string]bool

const longestKeyword = len("contribution")

func newWordSet(words string) wordSet {
	set := wordSet{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}

var (
	// labelWords only say what kind of reference follows.
	labelWords = newWordSet("pr prs pull request requests")
	// closingWords come before an issue.
	closingWords = newWordSet("fix fixes fixed fixing close closes closed resolve resolves resolved ref refs issue issues bug")
	// locatingWords come before the place where something happened.
	locatingWords = newWordSet("in see via by")
	// originWords come before a locating word if that place is an earlier change.
	originWords = newWordSet("introduced added regression regressed broken broke caused reported discussed described " +
		"reverted superseded replaced change changes made bug issue as contribution")
	// objectWords come before something that the sentence is about.
	objectWords = newWordSet("of to from with on for at after before since than like is was also per cc related " +
		"revert reverts reverted reverting reapply follows supersedes line step item row no number rule case " +
		"commit revision checkout sha hash id")
)

// IsMentionWord reports whether a reference after word is likely to be what a sentence is about.
func IsMentionWord(word string) bool {
	word = strings.ToLower(strings.TrimSuffix(word, ":"))
	return closingWords[word] || locatingWords[word] || objectWords[word]
}

func assignRoles(tokens []token) {
	for i := range tokens {
		if tokens[i].kind == reference {
			tokens[i].role = roleAfter(tokens[:i], &tokens[i])
		}
	}
}

// roleAfter returns the role of ref, which follows the tokens before.
func roleAfter(before []token, ref *token) role {
	if previous := previousInSeries(before, ref); previous != nil {
		return previous.role
	}
	n := len(before)
	for n > 0 && (before[n-1].isWordIn(labelWords) || before[n-1].text == "commit" && ref.isLink) {
		n--
	}
	isLabelled := n < len(before)
	hasColon := n > 0 && before[n-1].is(":") && !ref.isLink
	if hasColon && ref.isPlainHash() {
		return mention // the value of a setting, as in "image: 3f2a9c1"
	}
	if hasColon {
		n--
	}
	if n == 0 || before[n-1].kind != word {
		return unqualified
	}
	isSure := ref.isLink || isLabelled // it is no issue and no count
	switch last := &before[n-1]; {
	case last.isWordIn(locatingWords):
		return roleAfterLocatingWord(before[:n-1], strings.EqualFold(last.text, "see"), isSure)
	case last.isWordIn(closingWords) && isSure && !ref.isIssue:
		return weak
	case last.isWordIn(closingWords), last.isWordIn(objectWords):
		return mention
	case ref.isPlainNumber() && !isSure && !hasColon:
		return weak
	}
	return unqualified
}

// roleAfterLocatingWord judges "in REF" or "see REF" by the tokens before those words.
func roleAfterLocatingWord(before []token, isSee, isSure bool) role {
	if len(before) == 0 {
		return mention
	}
	switch last := &before[len(before)-1]; {
	case last.kind == user, last.kind == closing && isSure && !isSee: // as in GitHub's "by @ann in URL"
		return unqualified
	case last.isWordIn(originWords):
		return mention
	case isSure, isSee && last.kind != word:
		return weak
	}
	return mention
}

// previousInSeries returns the reference before ref in "#1, #2 and #3", or nil. References of
// different kinds form no series, as in "closes #1, 3f2a9c1".
func previousInSeries(before []token, ref *token) *token {
	n := len(before)
	for n > 0 && (before[n-1].is(",/&") || before[n-1].text == "and") {
		n--
	}
	if n == 0 || n == len(before) && ref.isLink {
		return nil
	}
	last := &before[n-1]
	if last.kind != reference || last.isLink != ref.isLink || last.isIssue != ref.isIssue || (last.target.Hash == "") != (ref.target.Hash == "") {
		return nil
	}
	return last
}
