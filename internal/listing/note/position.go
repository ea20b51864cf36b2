package note

import (
	"slices"

	"github.com/perfprune/perfprune/internal/listing/entry"
)

// creditWords stand between a note's references and the names of its authors.
var creditWords = newWordSet("by thanks thank to and in via see contributed")

// leadingReferences returns the references at the start of a note, as in "#12: Title", and the
// index of the title's first token. It returns nil and 0 if there are none.
func leadingReferences(tokens []token) (own []*token, start int) {
	depth := 0
scan:
	for i := range tokens {
		t := &tokens[i]
		switch {
		case t.kind == reference:
			own = append(own, t)
		case t.kind == opening:
			depth++
			continue
		case t.kind == closing && depth > 0 && own != nil:
			depth--
		case t.isMark("*") && (own == nil || !t.spaced), t.isWordIn(labelWords):
			continue
		case own != nil && (t.isMark(":,-–—!") || t.text == "Thanks" || t.kind == user && (tokens[i-1].text == "Thanks" || tokens[i-1].isMark(","))):
		default:
			break scan
		}
		if depth == 0 {
			start = i + 1
		}
	}
	if start == 0 { // any references were in a bracket that has other words too
		return nil, 0
	}
	return own, start
}

// trailingReferences returns the references at the end of a note, as in "Title (#12) by @ann", and
// the index at which the title ends. It reads backwards, no further than start, and skips
// punctuation, credits, closed issues and remarks in brackets.
func trailingReferences(tokens []token, start int) (own []*token, end int) {
	end = len(tokens)
	for i := len(tokens) - 1; i >= start; i-- {
		t := &tokens[i]
		hasStrong := len(own) > 0 && isStrong(own[0])
		switch {
		case t.kind == closing && t.partner >= start:
			group := tokens[t.partner : i+1]
			found := referencesIn(group)
			if hasStrong && (len(found) == 0 || isPlainNumberGroup(group) && own[0].target.Hash == "") {
				return reversed(own), end
			}
			own = addReferences(own, found)
			if isPlainNumberGroup(group) {
				end = i + 1
			} else if len(found) > 0 || slices.ContainsFunc(group, func(t token) bool { return t.kind == user }) {
				end = t.partner
			}
			i = t.partner
		case t.kind == reference && t.role == mention && !hasStrong && endsInClosingKeyword(tokens[start:i]):
		case t.kind == reference:
			isInTitle := t.isPlainHash() && i < len(tokens)-1 || hasStrong && !isSameKind(t, own[0]) && !t.isLink
			if t.role == mention || hasStrong && t.role == weak && !isSameKind(t, own[0]) || isInTitle {
				return reversed(own), end
			}
			own, end = addReferences(own, []*token{t}), i
		case t.kind == user, t.kind == punctuation && (!hasStrong || !t.isMark(".")):
		case i+1 < len(tokens) && tokens[i+1].kind != opening && (t.isWordIn(labelWords) || t.isWordIn(creditWords)),
			!hasStrong && t.isWordIn(closingWords) && i+1 < len(tokens) && tokens[i+1].kind != opening:
			end = i
		default:
			return reversed(own), end
		}
	}
	return reversed(own), end
}

// maxOwn bounds the references of one note, as each of them becomes an entry.
const maxOwn = 256

// addReferences appends found to own in reverse order, for trailingReferences, up to maxOwn in all.
// The first strong reference goes to index 0, and evicts the weaker ones except links to issues.
func addReferences(own, found []*token) []*token {
	for _, t := range slices.Backward(found) {
		if len(own) > 0 && !isStrong(own[0]) && isStrong(t) {
			own = slices.DeleteFunc(own, func(t *token) bool { return !t.isIssue })
			own = slices.Insert(own, 0, t)
		} else if len(own) < maxOwn {
			own = append(own, t)
		}
	}
	return own
}

// reversed reverses a list in place, and returns it.
func reversed(backwards []*token) []*token {
	slices.Reverse(backwards)
	return backwards
}

func isSameKind(a, b *token) bool { return a.isLink == b.isLink && a.role == b.role }

// endsInClosingKeyword reports whether the tokens end in a word such as "fixes" or "closes", which
// may be followed by other references, as in "closes #1, #2 and".
func endsInClosingKeyword(before []token) bool {
	const longestSeries = 64
	for i := len(before) - 1; i >= max(0, len(before)-longestSeries); i-- {
		if t := &before[i]; t.kind != reference && t.kind != punctuation && t.text != "and" {
			return t.isWordIn(closingWords)
		}
	}
	return false
}

// isPlainNumberGroup reports whether group is "(#12)", the form that ends a commit's subject.
func isPlainNumberGroup(group []token) bool {
	return len(group) == 3 && group[0].text == "(" && group[1].isPlainNumber() && group[1].target.Repo == ""
}

// referencesIn returns the references in a bracketed group that can be the note's own. A link to an
// issue, or a plain hash of only digits or only letters, counts only if it is alone in the
// brackets.
func referencesIn(group []token) (found []*token) {
	for i := range group {
		t := &group[i]
		needsToBeAlone := t.isIssue || t.isPlainHash() && !entry.IsMixed(t.target.Hash)
		if t.kind == reference && t.role != mention && (!needsToBeAlone || len(group) == 3) {
			found = append(found, t)
		}
	}
	return found
}

// innerReferences returns the first references that end a sentence or clause inside the note, as in
// "Pool buffers (#12). This halves …", and the index at which the title ends. It skips quoted text,
// and returns nil and 0 if there are none.
func innerReferences(tokens []token, start int) (own []*token, end int) {
	isQuoted := false
	for i := start; i < len(tokens); i++ {
		t := &tokens[i]
		if t.text == `"` || t.text == "“" || t.text == "”" {
			isQuoted = !isQuoted
		}
		if isQuoted || i == 0 || !endsClause(tokens, i) {
			continue
		}
		own, end = trailingReferences(tokens[:i+1], start)
		if slices.ContainsFunc(own, isStrong) {
			return own, end
		}
		start = i + 1
	}
	return nil, 0
}

// endsClause reports whether tokens[i] ends a series of references, or a bracket with references,
// that stands outside the grammar of the sentence, as "(#12)" does in "Pool buffers (#12). This …".
func endsClause(tokens []token, i int) bool {
	t, rest := &tokens[i], tokens[i+1:]
	if len(rest) == 0 || rest[0].kind == reference || len(rest) > 1 && rest[1].kind == reference && rest[0].kind != word && !rest[0].isMark(".") {
		return false
	}
	switch {
	case t.kind == closing && t.partner >= 0:
		last := &tokens[i-1]
		isSeparate := rest[0].kind != word || rest[0].isWordIn(creditStartWords) || last.isLink && last.target.Hash != "" || isSignature(rest)
		return isSeparate && len(referencesIn(tokens[max(t.partner, i-maxOwn):i+1])) > 0
	case t.kind == reference && t.isLink && isStrong(t):
		before := &tokens[i-1]
		return before.isMark(".:!") || before.kind == reference || before.isWordIn(labelWords) && (rest[0].kind != word || rest[0].isWordIn(creditStartWords)) ||
			before.text == "in"
	}
	return false
}

// creditStartWords start a credit after a note's references.
var creditStartWords = newWordSet("by thanks contributed")

// isSignature reports whether tokens could be an author's name or a date, and not the rest of a
// sentence: there are few of them, and none is a lower-case word.
func isSignature(tokens []token) bool {
	const longest = 8
	continuesSentence := func(t token) bool {
		return t.kind == word && t.text != "" && (t.text[0]-'a' < 26 || t.text[0] == '`' || t.text[0] == '"')
	}
	return len(tokens) <= longest && !slices.ContainsFunc(tokens, continuesSentence)
}
