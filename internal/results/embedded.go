package results

import (
	"bytes"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/results/format"
)

const maxEmbedded = 8 << 20

// embeddedJSON collects the JSON results that occur among the lines of a log, to be read at its
// end.
type embeddedJSON struct {
	found    bytes.Buffer // the complete documents that may hold results
	open     bytes.Buffer // the document being read
	depth    int
	overflow bool // found has reached maxEmbedded
}

// line takes the next line of the log. It recognizes a JSON value on one line, and one that is
// pretty-printed over several.
func (p *embeddedJSON) line(text string) {
	opens := strings.HasSuffix(text, "{") || strings.HasSuffix(text, "[")
	switch {
	case p.depth > 0 && (text == "" || strings.ContainsRune(`"{}[]-0123456789tfnNI`, rune(text[0]))) && p.open.Len() < maxEmbedded:
		p.open.WriteString(text + "\n")
		if strings.HasPrefix(text, "}") || strings.HasPrefix(text, "]") {
			p.depth--
		}
		if opens {
			p.depth++
		}
		if p.depth == 0 {
			p.keep(p.open.String())
		}
	case text == "{" || text == "[":
		p.open.Reset()
		p.open.WriteString(text)
		p.depth = 1
	default:
		p.depth = 0
		if strings.HasPrefix(text, `{"`) && strings.HasSuffix(text, "}") || strings.HasPrefix(text, `[{"`) && strings.HasSuffix(text, "}]") {
			p.keep(text)
		}
	}
}

// keep saves a complete document if it has a key of a known format and the size limit allows it.
func (p *embeddedJSON) keep(document string) {
	if p.overflow || !hasResultKey(document) {
		return
	}
	p.overflow = p.found.Len()+len(document) > maxEmbedded
	if !p.overflow {
		p.found.WriteString(document + "\n")
	}
}

// finish adds the results in the collected JSON to out. If the log also has printed results, the
// JSON is not read, because it usually repeats the same figures. Damaged JSON gives a warning at
// most, and never an error.
func (p *embeddedJSON) finish(out *format.Output) {
	if p.found.Len() == 0 {
		return
	}
	if out.Claimed() {
		p.warnOfOtherFormats(out)
		return
	}
	// A log may quote any JSON, so a syntax error in it is no reason to reject the log.
	if _, err := readObjects(out, &p.found); err != nil && out.Claimed() {
		out.Warnf("some of the JSON in it is damaged and left out")
	}
	if p.overflow && out.Claimed() {
		out.Warnf("only the first 8 MiB of the JSON in this log are read; save the JSON to a file of its own")
	}
}

// warnOfOtherFormats warns if the JSON that is being ignored comes from another tool than the
// printed results.
func (p *embeddedJSON) warnOfOtherFormats(out *format.Output) {
	trial := format.NewOutput(out.FileName())
	_, _ = readObjects(trial, &p.found) // only the formats matter
	for _, name := range trial.Formats() {
		if !slices.Contains(out.Formats(), name) {
			out.Warnf("its JSON results (%s) are left out, because it also has printed results; save the JSON to a file of its own", name)
		}
	}
}
