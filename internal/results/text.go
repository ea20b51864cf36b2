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

// readLog passes each line to the readers of printed output, and then reads any JSON among the lines.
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
		switch isResult, isDamaged := f.out.ClaimCount() > claims, f.out.WarningCount() > warnings; {
		case !isResult && !isDamaged || !mayBeTruncated(lines.Current(), text):
		case isResult:
			f.out.Warnf("line %d has no line end, so its last field may be cut off", lines.Current().Number)
		default: // the log stops inside a result, so the benchmark did not finish
			f.out.FailLastRun()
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

// closedEnd matches the ends that show a line of results to be whole.
var closedEnd = regexp.MustCompile(`(?:[)\]>|│"]|/(?:op|s|iter)| seconds)$`)

// mayBeTruncated reports whether the text stops inside a line of results, where a shortened number or
// unit could pass for a whole one.
func mayBeTruncated(line *textio.Line, text string) bool {
	return line.End-line.Start == int64(len(line.Text)) && !closedEnd.MatchString(text)
}

type lineReaders []format.LineReader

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
