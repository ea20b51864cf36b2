package listing

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/perfprune/perfprune/internal/usage"
)

var (
	update = flag.Bool("update", false, "rewrite testdata/want")
	clock  = time.Date(2024, 6, 1, 0, 0, 0, 0, time.UTC)
)

func read(text string) (*Listing, error) {
	return Read(context.Background(), strings.NewReader(text), clock)
}

func mustRead(t testing.TB, text string) *Listing {
	t.Helper()
	l, err := read(text)
	if err != nil {
		t.Fatalf("%.80q: %v", text, err)
	}
	return l
}

func names(l *Listing) string {
	var all []string
	for _, e := range l.Entries {
		all = append(all, e.Name())
	}
	return strings.Join(all, " ")
}

func describe(l *Listing) string {
	var out strings.Builder
	for _, e := range l.Entries {
		fmt.Fprintf(&out, "%d: hash=%s pr=%d repo=%s %q\n", e.Line, e.Hash, e.PR, e.Repo, e.Subject)
	}
	for _, warning := range l.Warnings {
		fmt.Fprintln(&out, "warning:", warning)
	}
	return out.String()
}

// samples returns the files of testdata/forms by name.
func samples(t testing.TB) map[string]string {
	t.Helper()
	files, err := filepath.Glob("testdata/forms/*")
	if err != nil || len(files) == 0 {
		t.Fatal("no samples", err)
	}
	all := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all[filepath.Base(file)] = string(text)
	}
	return all
}

var savedAs = map[string]func(string) string{
	"as is":        func(s string) string { return s },
	"BOM and CRLF": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":           func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"no final LF":  func(s string) string { return strings.TrimSuffix(s, "\n") },
	"UTF-16": func(s string) string {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		return wide
	},
}

func TestForms(t *testing.T) {
	for name, text := range samples(t) {
		t.Run(name, func(t *testing.T) {
			wantFile := filepath.Join("testdata", "want", name+".txt")
			if *update {
				if err := os.WriteFile(wantFile, []byte(describe(mustRead(t, text))), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(wantFile)
			if err != nil {
				t.Fatal(err)
			}
			for how, save := range savedAs {
				if diff := cmp.Diff(string(want), describe(mustRead(t, save(text)))); diff != "" {
					t.Errorf("saved %s (-want +got):\n%s", how, diff)
				}
			}
		})
	}
}

func TestHashesThatLookLikeNumbersOrWords(t *testing.T) {
	for text, want := range map[string]string{
		"4857321 Inline it":                                     "4857321",
		"4857321 inline it\n3f2a9c1 tune it":                    "4857321 3f2a9c1",
		"3f2a9c1 a\ndefaced drop a lock\nb81c0de b":             "3f2a9c1 defaced b81c0de",
		"building\n20240305 Tune the cache (#13)":               "20240305",
		"3f2a9c1 a\nb81c0de b\ndefaced facade decade":           "3f2a9c1 b81c0de",
		"20240305 nightly image ready\n3f2a9c1 a\nb81c0de b":    "3f2a9c1 b81c0de",
		"3f2a9c1 a\nb81c0de b\n1048576 bytes copied":            "3f2a9c1 b81c0de",
		"3f2a9c1 a\n3f2a9c1 a":                                  "3f2a9c1 3f2a9c1",
		"- Tune it (4857321)\n- Inline it (3f2a9c1)\nThat's it": "4857321 3f2a9c1",
	} {
		if got := names(mustRead(t, text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestNoEntryIsLostInSilence(t *testing.T) {
	for _, test := range []struct{ text, entries, warning string }{
		{"- a (#1)\n- b (#2), a rare case\n- c (#3)", "#1 #2 #3", ""},
		{"- a ([x](h/o/r/commit/3f2a9c1))\n- b ([x](h/o/r/commit/b81c0de)) ✅", "3f2a9c1 b81c0de", ""},
		{"- Tune it in https://h/o/r/pull/1\n- Pool it in https://h/o/r/pull/2", "#1 #2", ""},
		{"- a (#1)\n\n## Commits\n", "#1", ""},
		{"<p>Waiting\n\n3f2a9c1 a\nb81c0de b", "3f2a9c1 b81c0de", ""},
		{"Commits:\n3f2a9c1 \"Quoted, once\nb81c0de b", "3f2a9c1 b81c0de", ""},
		{"3f2a9c1 a\nsee b81c0de too\nc47e15a c", "3f2a9c1 c47e15a", "line 2: it names a commit"},
		{"Commit,PR,Title\n3f2a9c1,12,a\n4857321,13,Count\n,99,Total", "3f2a9c1 4857321", ""},
		{"3f2a9c1 a\x00b81c0de b\x00", "3f2a9c1", "git's -z"},
		{"3f2a9c1 a\nb81c0de9***a347 b\nc47e15a c", "3f2a9c1 b81c0de9 c47e15a", "masked part of the hash b81c0de9***a347, so b81c0de9 is used instead"},
		{"3f2a9c1 a\nb8***de b (#12)\n***7e15a c (#13)", "3f2a9c1 #12 #13", "so #12 is used instead"},
		{"3f2a9c1 a\nb8***c0*** b\nc47e15a c", "3f2a9c1 c47e15a", "line 2: the runner masked part of the hash b8***c0***, so the line gets no verdict"},
		{"commit 3f2a9c1\nAuthor: A\n\n    a\n\ncommit b8***0de\nAuthor: A\n\n    b (#12)", "3f2a9c1 #12", "line 6: the runner masked"},
		{"Queue:\n[\n {\"sha\": \"3f2a9c1\"},\n {\"sha\": \"b8***0de\"}\n]", "3f2a9c1", "line 4: an element of the JSON"},
		{`[{"sha": "3f2a9c1"}, {"sha": "3f2a"}]`, "3f2a9c1", "names no commit"},
	} {
		l := mustRead(t, test.text)
		if warnings := strings.Join(l.Warnings, "\n"); names(l) != test.entries || !strings.Contains(warnings, test.warning) {
			t.Errorf("%q: got %q and %q; want %q and %q", test.text, names(l), warnings, test.entries, test.warning)
		}
	}
}

func TestTextWithoutEntries(t *testing.T) {
	for _, text := range []string{
		"defaced facade decade\n20240305 nightly image ready\ndeadbeef\n1000000",
		"I think that 3f2a9c1 or #12 did it.\n\n3f2a9c1 is the likelier.\n#12 was reverted.",
		"The slowdown began with 3f2a9c1",
		"#1 [internal] load build definition\n#2 [1/2] FROM bench",
		"[command]/usr/bin/git rev-parse HEAD\n" + strings.Repeat("3f2a9c1d", 5),
		"name,value\nparse,1234567\n",
		`{"message": "Not Found"}`,
		`[{"name": "parse", "value": 1234567}]`,
	} {
		if l, err := read(text); !errors.Is(err, ErrNoEntries) || !usage.Is(err) || !strings.Contains(err.Error(), "git log") {
			t.Errorf("%q: got %+v, %v; want the accepted forms", text, l, err)
		}
	}
}

func TestEmptyListings(t *testing.T) {
	for _, text := range []string{"", "\uFEFF \r\n\t\n", "[]", `{"include": []}`, "date,commit\n"} {
		if got := names(mustRead(t, text)); got != "" {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestPrinted(t *testing.T) {
	for text, want := range map[string]string{
		"2024-03-05T06:07:08.1Z 3f2a9c1 a\n2024-03-05T06:07:07.1Z b81c0de b\n2024-03-06T00:00:00.1Z done": "2024-03-05 06:07:08",
		"2024-03-05T06:07:08.1Z 3f2a9c1 a\n2031-01-01T00:00:00.1Z b81c0de b":                              "2024-03-05 06:07:08",
		">     2024-03-05T06:07:08.1Z 3f2a9c1 a":                                                          "2024-03-05 06:07:08",
		"2024-03-05T06:07:08Z 3f2a9c1 a":                                                                  "0001-01-01 00:00:00",
	} {
		if got := mustRead(t, text).Printed.Format(time.DateTime); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"commit\n3f2a9c1\n1.23E+07":           "line 3: a spreadsheet has turned a hash into the number 1.23E+07",
		"commit\n3f2a9c1\nb81c0de\n1.23E+07":  "line 4: a spreadsheet has turned",
		"commit,title\n3f2a9c1,a\n123456,b":   "line 3: a spreadsheet has turned",
		"commit,title\n3f2a9c1,a\nb81c0de,\"": "line 3: a cell opens a quote",
		"[\n{\"sha\": \"3f2a9c1\"},\n]":       "line 3: the JSON is not valid",
		"[\n{\"sha\": \"3f2a9c1\"},":          "the JSON is cut short at line 2",
		strings.Repeat("[", 201):              "limit of 200 levels",
		"\x28\xb5\x2f\xfd....":                "compressed with zstd",
		gzipped("3f2a9c1 a")[:20]:             "damaged or cut short",
		zipped("log.txt", "3f2a9c1 a")[:40]:   "damaged or cut short",
		zipped("[Content_Types].xml", "<x/>"): "save it as CSV",
	} {
		if _, err := read(text); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want a usage error with %q", text, err, want)
		}
	}
}

func TestVeryLongLineIsPassedOver(t *testing.T) {
	l := mustRead(t, "3f2a9c1 a\n"+strings.Repeat("=", 3<<20)+"\nb81c0de b")
	if names(l) != "3f2a9c1 b81c0de" || l.Entries[1].Line != 3 {
		t.Errorf("got %s", describe(l))
	}
}

func TestReadStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := Read(ctx, strings.NewReader("3f2a9c1 a"), clock); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
