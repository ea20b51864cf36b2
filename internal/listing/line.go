package listing

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

// parseLine returns the candidates in a line that has lost its wrapping and indentation.
func parseLine(text string) []candidate {
	text, bulleted := cutBullet(text)
	found := parseContent(text, bulleted)
	for i := range found {
		found[i].bulleted = bulleted
	}
	return found
}

func parseContent(text string, bulleted bool) []candidate {
	lead := cutLead(text)
	if hash, rest, ok := cutHash(lead); ok {
		if isToolOutput(hash, rest) {
			return nil
		}
		return []candidate{parseTitled(hash, rest)}
	}
	if len(text) > maxLine {
		return nil
	}
	if found := parseItem(lead, bulleted); found != nil {
		return found
	}
	if found := parseDelimited(text); found != nil || lead == text {
		return found
	}
	return parseAfterAuthor(lead)
}

// parseAfterAuthor reads the "AUTHOR HASH TITLE" that follows a date.
func parseAfterAuthor(text string) []candidate {
	const longestName = 5
	for range longestName {
		var word string
		if word, text = cutWord(text); word == "" || slices.Contains(logLevels, strings.Trim(word, "[]:")) || isMention(word) {
			break
		}
		if hash, rest, ok := cutHash(text); ok && rest != "" {
			c := parseTitled(hash, rest)
			c.form = loose
			return []candidate{c}
		}
	}
	return nil
}

// cutHash takes a leading hash, and any quotes or brackets around it, off s.
func cutHash(s string) (hash, rest string, ok bool) {
	open := count(s, func(c byte) bool { return strings.IndexByte("`*[('\"", c) >= 0 })
	end := open + count(s[open:], isHex)
	hash, rest = s[open:end], s[end:]
	closed := count(rest, func(c byte) bool { return strings.IndexByte("`*])'\":", c) >= 0 })
	if !history.LooksLikeHash(hash) || closed < open {
		return "", "", false
	}
	if open > 0 {
		rest = rest[closed:]
	}
	after := strings.TrimPrefix(rest, ":")
	return hash, rest, after == "" || isSpace(after[0])
}

// parseTitled reads what follows a leading hash.
func parseTitled(hash, rest string) candidate {
	c := candidate{Entry: Entry{Hash: hash}, form: titled}
	title := strings.TrimSpace(strings.TrimPrefix(rest[:min(len(rest), maxLine)], ":"))
	for parent, after := cutWord(title); len(parent) == len(hash) && history.LooksLikeHash(parent) && after != ""; {
		title = after // git log --parents
		parent, after = cutWord(title)
	}
	if title == "" {
		c.form = bare
	}
	if separator := fieldSeparator(rest); separator != "" {
		title = likeliestTitle(strings.Split(title, separator))
	}
	c.Subject = undecorate(title)
	if strings.Contains(c.Subject, "](") || strings.Contains(c.Subject, " by @") {
		item := readItem(c.Subject)
		for _, ref := range item.refs {
			c.fill(ref)
		}
		c.Subject = item.title
	}
	c.doubt = doubtOf(hash, c.Subject)
	return c
}

// fieldSeparator returns what divides rest, if it is fields as in --format='%h | %an | %s'.
func fieldSeparator(rest string) string {
	for _, separator := range []string{"\t", " | "} {
		if strings.HasPrefix(rest, separator) {
			return separator
		}
	}
	return ""
}

var (
	reference = regexp.MustCompile(`^\((?:"(.*)"|(.*), \d{4}-\d\d-\d\d)\)$`)
	signature = regexp.MustCompile(` (?:\((?:\d[^()]* ago|\d{4}-\d\d-\d\d[^()]*)\)(?: <[^<>]*>)?|` +
		`\((?:by )?@[\w\[\]-]+\)|\([^()]* <[^<>]*@[^<>]*>\))$`)
	reflog = regexp.MustCompile(`^\S+@\{\d+\}: (?:commit[^:]*: )?`)
)

// undecorate takes off the refs, dates and authors that git log formats put around a subject.
func undecorate(title string) string {
	if title == "" {
		return ""
	}
	if title[0] == '(' {
		if match := reference.FindStringSubmatch(title); match != nil {
			return match[1] + match[2]
		}
	}
	for before := ""; before != title; {
		before = title
		title = cutSeparator(cutDecoration(cutDate(title)), title+" ")
	}
	if strings.Contains(title, "@{") {
		title = reflog.ReplaceAllString(title, "")
	}
	if open := strings.LastIndex(title, " ("); open >= 0 && !strings.HasPrefix(title[open:], " (#") {
		if strings.Contains(title[open:], "HEAD") || strings.Contains(title[open:], "tag: ") || strings.Contains(title[open:], "origin/") {
			if cutDecoration(title[open+1:]) == "" {
				title = title[:open]
			}
		}
		title = signature.ReplaceAllString(title, "")
	}
	return title
}

var asRefNames = strings.NewReplacer("HEAD -> ", "HEAD, ", "tag: ", "tags/")

// cutDecoration takes off the "(HEAD -> main, tag: v1)" of --decorate, but no "(scope)".
func cutDecoration(s string) string {
	inside, rest, closed := strings.Cut(s, ")")
	inside, opened := strings.CutPrefix(inside, "(")
	if !opened || !closed || rest != "" && !isSpace(rest[0]) {
		return s
	}
	names := strings.Split(asRefNames.Replace(inside), ", ")
	isRef := func(name string) bool {
		return strings.Contains(name, "/") && !isDigit(name[0]) || strings.Contains(name, ".") && strings.Contains(name, "-") ||
			slices.Contains([]string{"HEAD", "main", "master", "develop", "trunk", "grafted"}, name)
	}
	if strings.Contains(strings.Join(names, ""), " ") || !slices.ContainsFunc(names, isRef) {
		return s
	}
	return strings.TrimSpace(rest)
}
