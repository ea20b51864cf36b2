package document

import (
	"bytes"
	"regexp"
	"slices"
)

// opaqueLine is an HTML comment. It ends any paragraph or list, and opens nothing.
var opaqueLine = []byte("<!-->")

// asMarkdown returns the lines as goldmark is to see them, one for each of the document's. It
// rewrites what goldmark does not know, and hides link definitions. For titles, see convertSections.
func (d *Document) asMarkdown() (source [][]byte, titles map[int]lineRange) {
	source = make([][]byte, len(d.lines))
	for i := range source {
		text := d.lineText(i)
		content := trimMargin(text)
		switch bullet := otherBulletLength(content); {
		case d.lines[i].opaque || isTooDeep(text):
			text = opaqueLine
		case bullet > 0:
			text = slices.Concat(text[:len(text)-len(content)], []byte("-"), content[bullet:])
		}
		source[i] = text
	}
	for _, def := range d.definitions {
		for i := def.first; i < def.end; i++ {
			source[i] = source[i][:len(source[i])-len(trimMargin(source[i]))]
		}
	}
	for i := range frontMatterLength(source) {
		source[i] = opaqueLine
	}
	isMarkdown := slices.ContainsFunc(source, func(text []byte) bool { return isATXHeading(text) || bytes.HasPrefix(text, []byte("```")) })
	if isMarkdown {
		return source, nil
	}
	return source, convertSections(source)
}

var yamlKey = regexp.MustCompile(`^[\w-]+:`)

// frontMatterLength returns the number of lines in the YAML block that a page may start with.
func frontMatterLength(source [][]byte) int {
	isFence := func(text []byte) bool { return string(text) == "---" }
	if len(source) < 3 || !isFence(source[0]) || !yamlKey.Match(source[1]) {
		return 0
	}
	if end := slices.IndexFunc(source[1:], isFence); end >= 0 {
		return end + 2
	}
	return 0
}

// convertSections rewrites the section titles of reStructuredText in source as Markdown headings,
// and blanks their underlines and overlines. It returns all the lines of each title, by the line of
// its text. A title's level is the order in which its style first appears. Lists need no
// conversion, as Markdown's rules fit them.
func convertSections(source [][]byte) (titles map[int]lineRange) {
	type style struct {
		mark     byte
		overline bool
	}
	var styles []style
	titles = map[int]lineRange{}
	for i := 0; i+1 < len(source); i++ {
		title, below := source[i], source[i+1]
		if !isUnderline(below) || isBlank(title) || isUnderline(title) || markerLength(title) > 0 {
			continue
		}
		s := style{below[0], i > 0 && bytes.Equal(source[i-1], below)}
		if !s.overline && (title[0] == ' ' || title[0] == '<' || i > 0 && !isBlank(source[i-1])) {
			continue
		}
		if !slices.Contains(styles, s) {
			styles = append(styles, s)
		}
		level := min(slices.Index(styles, s)+1, 6)
		source[i] = slices.Concat(bytes.Repeat([]byte("#"), level), []byte(" "), title)
		source[i+1], titles[i] = nil, lineRange{i, i + 2}
		if s.overline {
			source[i-1], titles[i] = nil, lineRange{i - 1, i + 2}
		}
	}
	return titles
}
