package results

import (
	"bytes"
	"strings"
)

const maxEmbedded = 8 << 20

// embeddedJSON picks result documents and JSON Lines out of a log or a fenced block. Tools print
// the same figures that they save, so it counts only where nothing printed was understood.
type embeddedJSON struct {
	c        *collector
	found    bytes.Buffer
	open     bytes.Buffer // the document being read
	depth    int
	overflow bool
}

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
		if p.depth = 0; strings.HasPrefix(text, `{"`) && strings.HasSuffix(text, "}") {
			p.keep(text)
		}
	}
}

func (p *embeddedJSON) keep(document string) {
	if p.overflow || !hasResultKey(document) {
		return
	}
	if p.overflow = p.found.Len()+len(document) > maxEmbedded; !p.overflow {
		p.found.WriteString(document + "\n")
	}
}

func (p *embeddedJSON) finish() {
	if p.c.claimed() {
		return
	}
	// A log may quote any JSON, so a fault in it is no reason to refuse the log.
	if err := readJSON(p.c, &p.found); err != nil && p.c.claimed() {
		p.c.warnf("some of the JSON in it is damaged and left out")
	}
	if p.overflow && p.c.claimed() {
		p.c.warnf("only the first 8 MiB of the JSON in this log are read; save the JSON to a file of its own")
	}
}
