package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
)

// Code returns any text as a Markdown code span, in which GitHub obeys no markup, notifies no
// one and links to nothing. It is safe in a table's cell too.
func Code(text string) string {
	const longest = 160 // columns
	if text = strings.TrimSpace(clip(Plain(text), longest)); text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	// Renderers disagree on a backslash before an escaped bar, so a word joiner parts them.
	return fence + strings.NewReplacer(`\|`, "\\\u2060\\|", "|", `\|`).Replace(text) + fence
}

var (
	harmlessWord = regexp.MustCompile(`^(?:[\pL\d]|--\pL)[\pL\d'./%-]*(?::\d\d)*$`)
	linkedWord   = regexp.MustCompile(`(?i)www\.|gh-\d`)
	listNumber   = regexp.MustCompile(`^\d+[.)]( |$)`)
	// A command in backquotes, or a word with the punctuation around it.
	proseToken = regexp.MustCompile("([(\"]?)(?:`([^`]+)`|(\\S+?))([)\",.;:?]*)(?: +|$)")
)

// Prose returns a message as inert Markdown. Ordinary words stay as they are; the others, and
// whatever stands in backquotes, become Code.
func Prose(text string) string {
	const longest = 600 // columns
	var parts []string
	for _, m := range proseToken.FindAllStringSubmatch(clip(Plain(text), longest), -1) {
		before, word, after := m[1], m[2]+m[3], m[4]
		startsList := len(parts) == 0 && listNumber.MatchString(m[0])
		if m[2] != "" || !harmlessWord.MatchString(word) || linkedWord.MatchString(word) || startsList {
			word = Code(word)
		}
		if word != "" {
			parts = append(parts, before+word+after)
		}
	}
	return strings.Join(parts, " ")
}

// page builds Markdown about one repository.
type page struct {
	strings.Builder
	server, repository string
	rows               int // the most that a table may show
	limit              int // bytes; past it, if set, the page will not be used
}

// fit returns the page with the most rows in each table that keeps it within limit bytes.
func fit(server, repository string, limit int, write func(*page)) string {
	const shortestRow = 40 // bytes
	for rows := limit / shortestRow; ; rows = rows * 3 / 4 {
		p := &page{server: server, repository: repository, rows: rows, limit: limit}
		if write(p); p.Len() <= limit || rows == 0 {
			return p.String()
		}
	}
}

func (p *page) printf(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *page) frame(f window.Frame) { p.facts(frameFacts(f)) }

func (p *page) facts(facts []fact) {
	p.printf("")
	for _, fact := range facts {
		p.printf("- **%s:** %s", fact.label, Prose(fact.text))
	}
}

func (p *page) warnings(warnings []string) {
	shown := min(len(warnings), p.rows, 10)
	if len(warnings) > 0 {
		p.printf("\n> [!WARNING]")
	}
	for _, warning := range warnings[:shown] {
		p.printf("> - %s", Prose(warning))
	}
	if shown < len(warnings) {
		p.printf("> - and %d more", len(warnings)-shown)
	}
}

// folded hides what write adds behind a summary, which must be safe as HTML.
func (p *page) folded(summary string, write func()) {
	p.printf("\n<details><summary>%s</summary>", summary)
	write()
	p.printf("\n</details>")
}

// table writes as many of n rows as the page allows, and counts the others.
func (p *page) table(header []string, n int, row func(i int) []string) {
	shown := min(n, p.rows)
	if shown > 0 {
		p.printf("\n| %s |\n|%s", strings.Join(header, " | "), strings.Repeat(" --- |", len(header)))
	}
	for i := 0; i < shown && (p.limit == 0 || p.Len() <= p.limit); i++ {
		p.printf("| %s |", strings.Join(row(i), " | "))
	}
	if shown < n {
		p.printf("\n%d more do not fit here. The JSON report has them all.", n-shown)
	}
}

// The date's heading cannot wrap and is wider than a date, so dates do not wrap either.
var commitHeader = []string{"PR", "Commit", "Merged&nbsp;(UTC)", "Subject"}

func (p *page) commitCells(c window.Summary) []string {
	return []string{p.pullLink(c.PR), p.commitLink(c.Hash), day(c.MergedAt), Code(title(c))}
}

// pullLink puts no backlink on the pull request. Only github.com has an address for that.
func (p *page) pullLink(pr int) string {
	switch {
	case pr == 0:
		return "-"
	case p.server != "https://github.com" || p.repository == "":
		return Code(prLabel(pr))
	}
	return fmt.Sprintf("[#%d](https://redirect.github.com/%s/pull/%[1]d)", pr, p.repository)
}

func (p *page) commitLink(hash history.Hash) string {
	if p.repository == "" {
		return Code(hash.Short())
	}
	return fmt.Sprintf("[%s](%s/%s/commit/%s)", Code(hash.Short()), p.server, p.repository, hash)
}
