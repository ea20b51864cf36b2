package results

import (
	"bytes"
	"io"
	"regexp"

	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/textio"
)

// longestLine is well above any printed line of results. Only JSON is looked for in longer lines.
const longestLine = 16 << 10

// readLog passes each line, without its log prefixes, to the readers of printed output, and then
// reads any JSON found among the lines. It records the last sign of a crash in f.failure. It warns
// if a crash follows the last result or that result may be truncated, and marks the run as failed
// if the log ends in a result that cannot be read.
func (f *fileReader) readLog(r io.Reader) error {
	var (
		sources       = newSources(f.out)
		withPrefixes  = newLineReaders(f.out, true)
		embedded      embeddedJSON
		quoted        commitMessages
		claimsAtCrash int
	)
	lines := textio.NewLines(r)
	for lines.Next() {
		line := textio.Unwrapped(lines.Current().Text)
		if quoted.contain(line) {
			continue
		}
		whole := string(bytes.TrimSpace(line))
		source, text := sources.split(whole)
		embedded.line(text)
		if len(whole) > longestLine {
			continue
		}
		claims, warnings := f.out.ClaimCount(), f.out.WarningCount()
		source.readers.line(text)
		withPrefixes.line(whole)
		if mayBeTruncated(lines.Current(), text) {
			if f.out.ClaimCount() > claims {
				f.out.Warnf("line %d has no line end, so its last field may be cut off", lines.Current().Number)
			} else if f.out.WarningCount() > warnings {
				f.out.FailLastRun() // the log stops inside a result, so the benchmark did not finish
			}
		}
		if showsFailure(text) {
			f.failure, claimsAtCrash = describeFailure(lines.Line().Number, text), f.out.ClaimCount()
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	crashedLast := f.failure != "" && claimsAtCrash > 0 && claimsAtCrash == f.out.ClaimCount()
	for _, source := range sources.all {
		source.readers.finish()
	}
	withPrefixes.finish()
	embedded.finish(f.out)
	// A server that is shut down after its benchmark often prints a traceback, so this is only a warning.
	if crashedLast && !f.out.HasFailedRun() {
		f.out.Warnf("the run may be incomplete: after the last result, %s", f.failure)
	}
	return nil
}

// closedEnd matches the endings, such as a bracket or a full unit, of a complete line of results.
var closedEnd = regexp.MustCompile(`(?:[)\]>|│"]|/(?:op|s|iter)| seconds)$`)

// mayBeTruncated reports whether a line may have been cut off: it has no line end, and does not end
// as closedEnd requires. A shortened number or unit could then pass for a whole one.
func mayBeTruncated(line *textio.Line, text string) bool {
	return line.End-line.Start == int64(len(line.Text)) && !closedEnd.MatchString(text)
}

type lineReaders []format.LineReader

// newLineReaders starts a reader for each format with printed output whose KeepPrefixes has the
// given value.
func newLineReaders(out *format.Output, keepPrefixes bool) lineReaders {
	var readers lineReaders
	for _, known := range registry {
		if known.NewLineReader != nil && known.KeepPrefixes == keepPrefixes {
			readers = append(readers, known.NewLineReader(out))
		}
	}
	return readers
}

func (readers lineReaders) line(text string) {
	for _, reader := range readers {
		reader.Line(text)
	}
}

func (readers lineReaders) finish() {
	for _, reader := range readers {
		reader.Finish()
	}
}

var commitHeader = regexp.MustCompile(`^commit [0-9a-f]{7,40}\b`)

// commitMessages finds the message bodies in the output of git log. Figures that a message quotes
// are not results of this run.
type commitMessages struct{ inHeader, inBody bool }

// contain reports whether a line is part of a commit message. It tracks state, so it must be called
// with every line in order.
func (m *commitMessages) contain(line []byte) bool {
	switch {
	case bytes.HasPrefix(line, []byte("commit ")) && commitHeader.Match(line):
		m.inHeader, m.inBody = true, false
	case m.inHeader && len(line) == 0:
		m.inHeader, m.inBody = false, true
	case m.inBody && len(line) > 0:
		m.inBody = bytes.HasPrefix(line, []byte("    "))
	}
	return m.inBody
}
