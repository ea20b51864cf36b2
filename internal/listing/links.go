package listing

import (
	"html"
	"regexp"
	"strings"
)

type link struct {
	ref     Entry
	text    string
	isIssue bool // changelog tools link a subject's (#N) as an issue, not knowing that it is a PR
}

// While a line is taken apart, each link to a commit or PR is one private-use character.
const (
	firstPlaceholder = '\uE000'
	maxLinks         = 64
	placeholder      = `[\x{E000}-\x{E0FF}]`
	anyRef           = `(?:` + placeholder + `|(?:[\w-]+/[\w.-]+)?#\d+|(?:[\w-]+/[\w.-]+@)?[0-9a-fA-F]{7,40})`
	user             = `@[\w-]+(?:\[bot\])?`
)

var anyLink = regexp.MustCompile(`\[((?:\\.|[^\[\]\\]|\[[^\[\]]*\])*)\]\(<?([^\s()<>]+)>?(?: "[^"]*")?\)|` +
	`<?(https?://[^\s<>()\[\]]*[\w/])>?`)

func (it *item) replaceLink(whole string) string {
	match := anyLink.FindStringSubmatch(whole)
	label, url := match[1], match[2]+match[3]
	text := label + match[3]
	ref, ok := parseURL(url)
	isIssue := !ok && strings.Contains(url, "/issues/")
	if isIssue {
		ref, ok = parseURL(strings.Replace(url, "/issues/", "/pull/", 1))
	}
	if !ok || len(it.links) == maxLinks {
		return text
	}
	mark := string(firstPlaceholder + rune(len(it.links)))
	if _, isRef := parseRef(label); isRef || label == "" || prNumber(label) > 0 {
		it.links = append(it.links, link{ref, text, isIssue})
		return mark
	}
	it.links = append(it.links, link{ref, "", isIssue})
	return label + " " + mark
}

func (it *item) link(word string) (link, bool) {
	runes := []rune(strings.Trim(word, quotes))
	if len(runes) != 1 || runes[0] < firstPlaceholder || int(runes[0]-firstPlaceholder) >= len(it.links) {
		return link{}, false
	}
	return it.links[runes[0]-firstPlaceholder], true
}

// restore puts back the text of the links that were mentions.
func (it *item) restore(text string) string {
	for i, l := range it.links {
		mark := string(firstPlaceholder + rune(i))
		if l.text == "" {
			mark = " " + mark
		}
		text = strings.Replace(text, mark, l.text, 1)
	}
	if strings.Contains(text, ";") {
		text = html.UnescapeString(text)
	}
	return strings.TrimSpace(text)
}
