package report

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
)

// schema is the version of the JSON reports. Fields are only ever added to it.
const schema = 1

// writeJSON also escapes what an Actions runner would obey, which changes no value.
func writeJSON(w io.Writer, value any, indent string) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for rest, found := out.Bytes(), true; found; {
		var part []byte
		if part, rest, found = bytes.Cut(rest, []byte("##[")); found {
			part = append(slices.Clip(part), `#\u0023[`...)
		}
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// orNull makes the zero value null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// orEmpty makes a nil list [] and not null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func jsonTime(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return orNull(t.UTC().Format(time.RFC3339))
}

func jsonHash(hash history.Hash) *string {
	if hash.IsZero() {
		return nil
	}
	return orNull(hash.String())
}

type jsonFrame struct {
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

func newJSONFrame(f window.Frame) jsonFrame {
	frame := jsonFrame{schema, f.Source, jsonTime(f.Now), jsonTime(f.Cutoff), jsonRef{f.Head.Name, f.Head.Hash.String()}, nil}
	if b := f.Baseline; b != nil {
		frame.Baseline = &jsonBaseline{jsonRef{b.Name, b.Hash.String()}, jsonTime(b.MergedAt)}
	}
	return frame
}

type jsonSummary struct {
	SHA      string  `json:"sha"`
	Subject  string  `json:"subject"`
	PR       *int    `json:"pr"`
	MergedAt *string `json:"merged_at"`
}

func newJSONSummary(c window.Summary) jsonSummary {
	return jsonSummary{c.Hash.String(), c.Subject, orNull(c.PR), jsonTime(c.MergedAt)}
}

// convert maps a list, and never returns nil.
func convert[From, To any](list []From, f func(From) To) []To {
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = f(element)
	}
	return converted
}
