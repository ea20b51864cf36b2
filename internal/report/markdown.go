package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// Code returns untrusted text as a Markdown code span of at most 160 columns, in which GitHub
// renders no markup, notifies no one and links to nothing. It is safe in a table's cell too. Blank
// text gives "".
func Code(text string) string {
	const longest = 160 // columns
	text = strings.TrimSpace(Clip(Plain(text), longest))
	if text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	// Renderers disagree on a backslash before an escaped bar, so a word joiner separates them.
	return fence + strings.NewReplacer(`\|`, "\\\u2060\\|", "|", `\|`).Replace(text) + fence
}

var (
	harmlessWord = regexp.MustCompile(`^(?:[\pL\d]|--\pL)[\pL\d'./%-]*(?::\d\d)*$`)
	linkedWord   = regexp.MustCompile(`(?i)www\.|gh-\d`)
	listNumber   = regexp.MustCompile(`^\d+[.)]( |$)`)
	// A command in backquotes, or a word with the punctuation around it.
	proseToken = regexp.MustCompile("([(\"]?)(?:`([^`]+)`|(\\S+?))([)\",.;:?]*)(?: +|$)")
)

// Prose escapes a message for Markdown, and shortens it to 600 columns. Ordinary words stay as they
// are. A word that could be markup, a link or a mention becomes a code span, and so does text in
// backquotes.
func Prose(text string) string {
	const longest = 600 // columns
	var parts []string
	for _, m := range proseToken.FindAllStringSubmatch(Clip(Plain(text), longest), -1) {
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

// Page builds Markdown about one repository.
type Page struct {
	strings.Builder
	server, repository string
	// Rows is the most rows that a table or list may show.
	Rows  int
	limit int // bytes, or 0 for none; a page that grows past it is thrown away
}

// NewPage returns a page without a limit of size, whose tables show that many rows. Server is
// GitHub's web address, and repository is "owner/name" or empty.
func NewPage(server, repository string, rows int) *Page {
	return &Page{server: server, repository: repository, Rows: rows}
}

// FitMarkdown calls write to build a page, and again with fewer rows for each table until the page
// fits in limit bytes, so write must have no other effects. A page that is too long even with no
// rows is returned as it is.
func FitMarkdown(server, repository string, limit int, write func(*Page)) string {
	const shortestRow = 40 // bytes
	for rows := limit / shortestRow; ; rows = rows * 3 / 4 {
		p := &Page{server: server, repository: repository, Rows: rows, limit: limit}
		write(p)
		if p.Len() <= limit || rows == 0 {
			return p.String()
		}
	}
}

// Printf writes a line without escaping it. Pass untrusted text through Code or Prose first.
func (p *Page) Printf(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// Frame writes the baseline, cutoff and head as a list.
func (p *Page) Frame(f window.Frame) { p.Facts(FrameFacts(f)) }

// Facts writes a list of facts.
func (p *Page) Facts(facts []Fact) {
	p.Printf("")
	for _, fact := range facts {
		p.Printf("- **%s:** %s", fact.Label, Prose(fact.Text))
	}
}

// Warnings writes the first few warnings in an alert box, and counts the others.
func (p *Page) Warnings(warnings []string) {
	shown := min(len(warnings), p.Rows, 10)
	if len(warnings) > 0 {
		p.Printf("\n> [!WARNING]")
	}
	for _, warning := range warnings[:shown] {
		p.Printf("> - %s", Prose(warning))
	}
	if shown < len(warnings) {
		p.Printf("> - and %d more", len(warnings)-shown)
	}
}

// Folded puts what write adds to the page into a collapsed <details> section. summary is not
// escaped, and so must be safe as HTML.
func (p *Page) Folded(summary string, write func()) {
	p.Printf("\n<details><summary>%s</summary>", summary)
	write()
	p.Printf("\n</details>")
}

// Table writes a table of the first p.Rows of n rows, and then says how many were left out. It
// calls row for the cells of each, and does not escape them.
func (p *Page) Table(header []string, n int, row func(i int) []string) {
	shown := min(n, p.Rows)
	if shown > 0 {
		p.Printf("\n| %s |\n|%s", strings.Join(header, " | "), strings.Repeat(" --- |", len(header)))
	}
	for i := 0; i < shown && (p.limit == 0 || p.Len() <= p.limit); i++ {
		p.Printf("| %s |", strings.Join(row(i), " | "))
	}
	if shown < n {
		p.Printf("\n%d more do not fit here. The JSON report has them all.", n-shown)
	}
}

// CommitHeader is the header for CommitCells. The date's heading cannot wrap and is wider than a
// date, so dates do not wrap either.
var CommitHeader = []string{"PR", "Commit", "Merged&nbsp;(UTC)", "Subject"}

// CommitCells returns the cells of a table's row about a commit.
func (p *Page) CommitCells(c window.Summary) []string {
	return []string{p.PullLink(c.PR), p.CommitLink(c.Hash), Day(c.MergedAt), Code(Title(c))}
}

// PullLink returns a Markdown link to a pull request that does not add a cross-reference to its
// timeline, or "-" for 0. Only github.com has a URL for that, so on other servers, or if the
// repository is unknown, it returns the number as a code span.
func (p *Page) PullLink(pr int) string {
	switch {
	case pr == 0:
		return "-"
	case p.server != "https://github.com" || p.repository == "":
		return Code(PRLabel(pr))
	}
	return fmt.Sprintf("[#%d](https://redirect.github.com/%s/pull/%[1]d)", pr, p.repository)
}

// CommitLink returns a short hash, linked if the repository is known.
func (p *Page) CommitLink(hash history.Hash) string {
	if p.repository == "" {
		return Code(hash.Short())
	}
	return fmt.Sprintf("[%s](%s/%s/commit/%s)", Code(hash.Short()), p.server, p.repository, hash)
}

// FoldedTable writes the first unfolded of n rows as a table, and the others in a collapsed section
// with a title such as "3 more commits", where noun is "commit".
func (p *Page) FoldedTable(header []string, n, unfolded int, noun string, row func(i int) []string) {
	p.Table(header, min(n, unfolded), row)
	if n > unfolded {
		p.Folded(words.Count(n-unfolded, "more "+noun), func() {
			p.Table(header, n-unfolded, func(i int) []string { return row(unfolded + i) })
		})
	}
}
