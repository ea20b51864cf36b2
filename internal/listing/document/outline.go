package document

import (
	"regexp"

	"github.com/yuin/goldmark/ast"
)

// outline tracks the nesting of sections while the headings of a document are read in order.
type outline struct {
	parser *blockParser
	open   []section // the sections that the next block is in, outermost first
}

type section struct {
	heading   int // an index into parser.headings
	level     int
	isRelease bool
	release   Release // the one that it is, or is in
}

var (
	releaseTitle    = regexp.MustCompile(`^(?:Version |Release |<small>|~~)?\[?v?\d+\.\d+[\w.+-]*(?:\]|$| +[-–(/])`)
	unreleasedTitle = regexp.MustCompile(`(?i)\b(?:unreleased|upcoming|next (?:release|version)|in development|latest changes)\b|^\W*(?:next|main|master)\W*$`)
	anchor          = regexp.MustCompile(`^<a (?:name|id)="[^"]*"></a>$`)
)

// addHeading records a heading, closes the sections that it ends, and opens its own.
//
// Changelog generators use levels loosely: a patch release gets a deeper heading than a minor one,
// often as deep as its own "Bug Fixes". So a release is never nested in another release, and a
// heading directly below a release's is always nested in that release.
func (o *outline) addHeading(t *tree, node *ast.Heading, lines lineRange) {
	if title, ok := o.parser.titles[lines.first]; ok {
		lines = title
	}
	if above := lines.first - 1 - t.first; above >= 0 && anchor.Match(t.lines[above]) {
		lines.first--
	}
	o.endBody(lines.first)

	title := t.joinedText(node)
	next := section{heading: len(o.parser.headings), level: node.Level, isRelease: releaseTitle.MatchString(title)}
	if above := node.PreviousSibling(); above != nil && above.Kind() == ast.KindHeading && !next.isRelease {
		if last := &o.open[len(o.open)-1]; last.isRelease {
			last.level = min(last.level, next.level-1)
		}
	}
	for i, s := range o.open {
		if s.level >= next.level || s.isRelease && next.isRelease {
			o.open = o.open[:i]
			break
		}
	}
	parent := -1
	if len(o.open) > 0 {
		parent = o.open[len(o.open)-1].heading
	}
	next.release = o.release()
	if isUnreleased := unreleasedTitle.MatchString(title); next.isRelease || isUnreleased && next.release == (Release{}) {
		next.release = Release{next.heading + 1, isUnreleased}
	}
	o.parser.headings = append(o.parser.headings, heading{lineRange: lines, parent: parent})
	o.open = append(o.open, next)
}

// release returns the release that the next block is in.
func (o *outline) release() Release {
	if len(o.open) == 0 {
		return Release{}
	}
	return o.open[len(o.open)-1].release
}

// addCaption records a line such as "Bug fixes:" as the heading of the list below it, so that it is
// removed if the list is.
func (o *outline) addCaption(lines lineRange, listEnd int) {
	o.parser.headings = append(o.parser.headings, heading{lineRange: lines, bodyEnd: listEnd, parent: -1})
}

// endBody records the line at which the text directly under the current heading ends.
func (o *outline) endBody(end int) {
	if len(o.open) > 0 {
		o.parser.headings[o.open[len(o.open)-1].heading].bodyEnd = end
	}
}
