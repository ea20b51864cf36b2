package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
)

// schema is the version of the JSON reports. Fields are only ever added to it.
const schema = 1

// WriteJSON writes a value and a newline. An empty indent puts it on one line.
func WriteJSON(w io.Writer, value any, indent string) error {
	encoded, err := encodeJSON(value, "", indent)
	if err != nil {
		return err
	}
	_, err = w.Write(append(encoded, '\n'))
	return err
}

// JSONField is a field of a report. Its value may be a JSONList.
type JSONField struct {
	Name  string
	Value any
}

// JSONList is a list whose elements are made and written one at a time.
type JSONList iter.Seq[any]

// Lazily returns a JSONList that converts each element only when it is written.
func Lazily[From, To any](list []From, convert func(From) To) JSONList {
	return func(yield func(any) bool) {
		for _, element := range list {
			if !yield(convert(element)) {
				return
			}
		}
	}
}

// WriteJSONReport writes one indented JSON object: the fields of JSONFrame, and then the given
// ones. It holds only one element of a JSONList in memory at a time, so a large report is streamed,
// and an error may leave it partly written.
func WriteJSONReport(w io.Writer, frame window.Frame, fields []JSONField) error {
	const indent = "  "
	start, err := encodeJSON(NewJSONFrame(frame), "", indent)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // keeps the first error for Flush
	_, _ = out.Write(bytes.TrimSuffix(start, []byte("\n}")))
	write := func(before string, value any, prefix string) error {
		encoded, err := encodeJSON(value, prefix, indent)
		if err != nil {
			return err
		}
		_, _ = out.WriteString(before)
		_, err = out.Write(encoded)
		return err
	}
	for _, field := range fields {
		fmt.Fprintf(out, ",\n%s%q: ", indent, field.Name)
		list, isList := field.Value.(JSONList)
		if !isList {
			if err := write("", field.Value, indent); err != nil {
				return err
			}
			continue
		}
		separator, end := "[\n", "[]"
		for element := range list {
			if err := write(separator+indent+indent, element, indent+indent); err != nil {
				return err
			}
			separator, end = ",\n", "\n"+indent+"]"
		}
		_, _ = out.WriteString(end)
	}
	_, _ = out.WriteString("\n}\n")
	return out.Flush()
}

// encodeJSON returns a value as JSON without a final newline, and with escapeControls applied.
func encodeJSON(value any, prefix, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	err := encoder.Encode(value)
	return escapeControls(bytes.TrimSuffix(out.Bytes(), []byte("\n"))), err
}

// escapeControls replaces with \u escapes the characters that encoding/json leaves alone, but that
// a terminal or an Actions runner would act on: DEL, C1 controls, bidirectional controls and "##[".
// These can only occur inside strings, so no value changes.
func escapeControls(encoded []byte) []byte {
	const del = 0x7f
	var escaped []byte
	copied := 0
	for i, b := range encoded {
		if b < del && b != '#' || !utf8.RuneStart(b) {
			continue
		}
		r, size := utf8.DecodeRune(encoded[i:])
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || i > 0 && bytes.HasPrefix(encoded[i-1:], []byte("##[")) {
			escaped = fmt.Appendf(append(escaped, encoded[copied:i]...), `\u%04x`, r)
			copied = i + size
		}
	}
	if copied == 0 {
		return encoded
	}
	return append(escaped, encoded[copied:]...)
}

// JSONPercent returns a fraction as a percentage with two decimals, or null if it is not finite.
func JSONPercent(fraction float64) *float64 {
	percent := math.Round(fraction*100*100) / 100
	if !arith.Finite(percent) {
		return nil
	}
	if percent == 0 {
		return new(0.0) // and not -0
	}
	return &percent
}

// JSONValue rounds a measured value to 12 digits, which hides the error of converting its unit.
func JSONValue(value float64) float64 { return Significant(value, 12) }

// OrNull returns a pointer to value, or nil for the zero value, which JSON then shows as null.
func OrNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// OrEmpty returns list, or an empty slice for nil, so that JSON shows [] and not null.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// jsonTime returns a time in RFC 3339, or null for the zero time.
func jsonTime(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return OrNull(t.UTC().Format(time.RFC3339))
}

// JSONHash returns a whole hash, or null for the zero hash.
func JSONHash(hash history.Hash) *string {
	if hash.IsZero() {
		return nil
	}
	return OrNull(hash.String())
}

// JSONFrame is the fields that every JSON report starts with.
type JSONFrame struct {
	Schema   int           `json:"schema"`
	Source   string        `json:"source"`
	Now      *string       `json:"now"`
	Cutoff   *string       `json:"cutoff"`
	Head     jsonRef       `json:"head"`
	Baseline *jsonBaseline `json:"baseline"`
}

type jsonRef struct {
	Name string `json:"name"`
	SHA  string `json:"sha"`
}

type jsonBaseline struct {
	jsonRef
	MergedAt *string `json:"merged_at"`
}

// NewJSONFrame returns the JSON form of a report's head, baseline, cutoff and time.
func NewJSONFrame(f window.Frame) JSONFrame {
	frame := JSONFrame{schema, f.Source, jsonTime(f.Now), jsonTime(f.Cutoff), jsonRef{f.Head.Name, f.Head.Hash.String()}, nil}
	if b := f.Baseline; b != nil {
		frame.Baseline = &jsonBaseline{jsonRef{b.Name, b.Hash.String()}, jsonTime(b.MergedAt)}
	}
	return frame
}

// JSONCommit is the fields that describe a commit.
type JSONCommit struct {
	SHA      string  `json:"sha"`
	Subject  string  `json:"subject"`
	PR       *int    `json:"pr"`
	MergedAt *string `json:"merged_at"`
}

// NewJSONCommit returns the JSON form of a commit. An unknown PR or merge date is null.
func NewJSONCommit(c window.Summary) JSONCommit {
	return JSONCommit{c.Hash.String(), c.Subject, OrNull(c.PR), jsonTime(c.MergedAt)}
}

// Map converts each element of a list. It never returns nil, which JSON would show as null.
func Map[From, To any](list []From, f func(From) To) []To {
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = f(element)
	}
	return converted
}
