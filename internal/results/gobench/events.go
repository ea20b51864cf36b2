package gobench

import (
	"strings"

	"github.com/perfprune/perfprune/internal/results/format"
)

// eventReader reads go test -json, which splits a result's line over several events.
type eventReader struct {
	*reader
	unfinished map[string]string // the start of each package's current line
}

func newEventReader(out *format.Output) format.ObjectReader {
	return &eventReader{newReader(out), map[string]string{}}
}

// Object reads an event of go test -json. It joins each package's output into whole lines, and reads
// those as text.
func (r *eventReader) Object(event format.Object) (bool, error) {
	if !event.Has("Action") {
		return false, nil
	}
	const longestLine = 4096
	pkg := event["Package"].Text()
	lines := strings.Split(r.unfinished[pkg]+event["Output"].Verbatim(), "\n")
	last := lines[len(lines)-1]
	r.unfinished[pkg] = last[:min(len(last), longestLine)]
	for _, line := range lines[:len(lines)-1] {
		if r.section.pkg != pkg {
			r.section = &section{r.section.commit, pkg, r.section.config}
		}
		r.Line(strings.TrimSpace(line))
	}
	// A package that does not build has no benchmark to show that these events are results.
	if strings.Contains(event["Output"].Verbatim(), " [build failed]") {
		r.out.Claim("go")
	}
	return true, nil
}
