// Package resulttest checks a result format through results.Read, so that every format is held to
// the same encodings, log wrapping and invariants. Only tests use it. It imports results and the
// packages below that.
package resulttest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/usage"
)

// An Example is a file and what is read from it.
type Example struct {
	Name, Input string
	Want        []string // as Show gives them
	Warning     string   // a part of the warnings; "" for none
	Facts       string   // as ShowFacts gives them; "" to leave them unchecked
}

// Show returns a line for each metric, and one for each run that failed.
func Show(f *results.File) []string {
	var lines []string
	names := measure.Names(f.Runs)
	for _, run := range f.Runs {
		commit := ""
		if run.Commit != "" {
			commit = run.Commit + ": "
		}
		for _, m := range run.Metrics {
			line := fmt.Sprintf("%s%s = %.7g %s %v", commit, names[m.Key()], m.Value, m.Unit, m.Better)
			if m.Samples != nil {
				line += fmt.Sprintf(" %.4g", m.Samples)
			} else if m.Count > 1 {
				line += fmt.Sprintf(" n=%d sd=%.3g", m.Count, m.Spread)
			}
			lines = append(lines, line)
		}
		if run.Status != measure.Succeeded {
			lines = append(lines, commit+string(run.Status))
		}
	}
	return lines
}

// ShowFacts returns the facts of the last run as "machine facts | workload facts".
func ShowFacts(f *results.File) string {
	show := func(facts measure.Facts) string {
		var pairs []string
		for _, fact := range slices.Sorted(maps.Keys(facts)) {
			pairs = append(pairs, fact+"="+facts[fact])
		}
		return strings.Join(pairs, "; ")
	}
	last := f.Runs[len(f.Runs)-1]
	return strings.TrimSpace(show(last.Machine) + " | " + show(last.Workload))
}

// MustRead reads input as a file named in.txt.
func MustRead(t testing.TB, input string) *results.File {
	t.Helper()
	f, err := results.Read("in.txt", strings.NewReader(input))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// Check reads each example plain, as Windows saves it, in UTF-16 and gzipped. The format that is
// reported must be a part of formats.
func Check(t *testing.T, formats string, examples []Example) {
	t.Helper()
	checkForms(t, formats, examples, false)
}

// CheckPrinted is Check for printed output, which it also reads in a CI log and behind prefixes.
func CheckPrinted(t *testing.T, formats string, examples []Example) {
	t.Helper()
	checkForms(t, formats, examples, true)
}

func checkForms(t *testing.T, formats string, examples []Example, printed bool) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.Name, func(t *testing.T) {
			utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(e.Input)
			if err != nil {
				t.Fatal(err)
			}
			forms := [][2]string{
				{"plain", e.Input}, {"Windows", "\ufeff" + strings.ReplaceAll(e.Input, "\n", "\r\n")}, {"UTF-16", utf16}, {"gzip", Gzip(e.Input)},
			}
			for _, prefix := range []string{"2025-03-01T10:00:00.1234567Z \x1b[0m", "[info] ", "bench-1  | ", "#7 12.05 "} {
				if printed {
					forms = append(forms, [2]string{"behind " + prefix, Prefix(prefix, "Starting\n"+e.Input+"\nCleaning up\n")})
				}
			}
			for _, form := range forms {
				f := MustRead(t, form[1])
				if !strings.Contains(formats, f.Format) {
					t.Fatalf("%q: read as %s", form[0], f.Format)
				}
				if problem := e.Mismatch(f); problem != "" {
					t.Fatalf("%q: %s", form[0], problem)
				}
				checkInvariants(t, f)
			}
		})
	}
}

// Mismatch describes how a file differs from what the example expects, or returns "".
func (e Example) Mismatch(f *results.File) string {
	if diff := cmp.Diff(e.Want, Show(f)); diff != "" {
		return fmt.Sprintf("(-want +got):\n%s%q", diff, f.Warnings)
	}
	if warnings := strings.Join(f.Warnings, "\n"); (warnings == "") != (e.Warning == "") || !strings.Contains(warnings, e.Warning) {
		return fmt.Sprintf("warnings are %q, want %q", warnings, e.Warning)
	}
	if facts := ShowFacts(f); e.Facts != "" && facts != e.Facts {
		return fmt.Sprintf("facts are %q, want %q", facts, e.Facts)
	}
	return ""
}

// Prefix puts a prefix on each line of text.
func Prefix(prefix, text string) string {
	var log strings.Builder
	for line := range strings.Lines(text) {
		log.WriteString(prefix + line)
	}
	return log.String()
}

// Gzip compresses text.
func Gzip(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	fmt.Fprint(w, text)
	w.Close()
	return b.String()
}

// WantRefusal checks that input is refused as damaged results, with a message that contains part.
func WantRefusal(t *testing.T, input, part string) {
	t.Helper()
	_, err := results.Read("in.txt", strings.NewReader(input))
	if !usage.Is(err) || errors.Is(err, results.ErrUnrecognized) || !strings.Contains(err.Error(), part) || !strings.HasPrefix(err.Error(), "in.txt: ") {
		t.Errorf("Read(%.80q) = %v, want a refusal with %q", input, err, part)
	}
}

// Fuzz checks that any variation of the examples gives a usage error or a well-formed file.
func Fuzz(f *testing.F, seeds ...[]Example) {
	for _, e := range slices.Concat(seeds...) {
		f.Add(e.Input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		file, err := results.Read("in.txt", strings.NewReader(input))
		if err == nil {
			checkInvariants(t, file)
		} else if !usage.Is(err) {
			t.Fatalf("bad input is not a usage error: %v", err)
		}
	})
}

func checkInvariants(t *testing.T, f *results.File) {
	t.Helper()
	printed := measure.Names(f.Runs)
	commits := map[string]bool{}
	for _, run := range f.Runs {
		if commits[run.Commit] || len(run.Metrics) == 0 && run.Status != measure.Failed {
			t.Fatalf("the run of %q is repeated, or succeeded without a metric", run.Commit)
		}
		commits[run.Commit] = true
		names := map[string]bool{}
		for _, m := range run.Metrics {
			numbers := append([]float64{m.Value, m.Spread}, m.Samples...)
			if m.Name == "" || names[printed[m.Key()]] || m.Count < 1 || m.Spread < 0 || (m.Samples != nil && len(m.Samples) != m.Count) ||
				slices.ContainsFunc(numbers, func(v float64) bool { return !arith.Finite(v) }) {
				t.Fatalf("bad metric %+v", m)
			}
			names[printed[m.Key()]] = true
		}
	}
	for _, warning := range f.Warnings {
		if !strings.HasPrefix(warning, "in.txt: ") || strings.ContainsAny(warning, "\n\x1b") {
			t.Fatalf("bad warning %q", warning)
		}
	}
}
