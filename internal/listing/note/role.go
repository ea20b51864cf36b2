package note

import "strings"

// role says whether a reference can be the note's own, judging by the words before it.
type role uint8

const (
	unqualified role = iota // no word before it suggests a mention: "Title (#12)"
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
		"revert reverts reverted reverting reapply follows supersedes commit revision checkout sha hash id " +
		"undo undoes redo reland follow-up followup regression upstream extends improves replaces amends")
	// countedWords come before a number that is no reference at all.
	countedWords = newWordSet("line step item row no number rule case")
)

// IsMentionWord reports whether word is one such as "fixes", "in" or "reverts", after which a
// reference is probably only mentioned, and not an entry.
func IsMentionWord(word string) bool {
	word = strings.ToLower(strings.TrimSuffix(word, ":"))
	return closingWords[word] || locatingWords[word] || objectWords[word]
}

// assignRoles sets the role of each reference token from the words around it.
func assignRoles(tokens []token) {
	for i := range tokens {
		// Generators put the link and the author after a title, whatever word that ends in.
		authorFollows := tokens[i].isLink && !tokens[i].isIssue && i+2 < len(tokens) && tokens[i+1].text == "(" && tokens[i+2].kind == user
		if tokens[i].kind == reference && !authorFollows {
			tokens[i].role = roleAfter(tokens[:i], &tokens[i])
		}
		if tokens[i].role == weak && isOnlyAuthor(tokens[i+1:]) {
			tokens[i].role = unqualified
		}
	}
}

// isOnlyAuthor reports whether tokens are "by @ann" or "(@ann)", and at most one more mark.
func isOnlyAuthor(tokens []token) bool {
	return len(tokens) >= 2 && len(tokens) <= 3 && (tokens[0].text == "by" || tokens[0].text == "(") && tokens[1].kind == user
}

// roleAfter returns the role of ref, given all the tokens before it.
func roleAfter(before []token, ref *token) role {
	if previous := previousInSeries(before, ref); previous != nil {
		return previous.role
	}
	n := len(before)
	for n > 0 && (before[n-1].isWordIn(labelWords) || before[n-1].text == "commit" && ref.isLink) {
		n--
	}
	isLabelled := n < len(before)
	hasColon := n > 0 && before[n-1].isMark(":") && !ref.isLink
	if hasColon && ref.isPlainHash() {
		return mention // the value of a setting, as in "image: 3f2a9c1"
	}
	if hasColon {
		n--
	}
	if n == 0 || before[n-1].kind != word {
		return unqualified
	}
	isExplicit := ref.isLink || isLabelled // a plain "#12" could also be an issue or a count
	switch last := &before[n-1]; {
	case last.isWordIn(locatingWords):
		return roleAfterLocatingWord(before[:n-1], strings.EqualFold(last.text, "see"), isExplicit)
	case last.isWordIn(closingWords) && isExplicit && !ref.isIssue:
		return weak
	case last.isWordIn(closingWords), last.isWordIn(objectWords), last.isWordIn(countedWords) && !isExplicit:
		return mention
	case ref.isPlainNumber() && !isExplicit && !hasColon:
		return weak
	}
	return unqualified
}

// roleAfterLocatingWord returns the role of a reference that follows "in", "see", "via" or "by",
// given the tokens before that word. isExplicit says that the reference is a link or is labelled
// "PR".
func roleAfterLocatingWord(before []token, isSee, isExplicit bool) role {
	if len(before) == 0 {
		return mention
	}
	switch last := &before[len(before)-1]; {
	case last.kind == user, last.kind == closing && isExplicit && !isSee: // as in GitHub's "by @ann in URL"
		return unqualified
	case last.isWordIn(originWords):
		return mention
	case isExplicit, isSee && last.kind != word:
		return weak
	}
	return mention
}

// previousInSeries returns the reference before ref in "#1, #2 and #3", or nil. References of
// different kinds form no series, as in "closes #1, 3f2a9c1".
func previousInSeries(before []token, ref *token) *token {
	n := len(before)
	for n > 0 && (before[n-1].isMark(",/&") || before[n-1].text == "and") {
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
