package options

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/perfprune/perfprune/internal/usage"
)

func wantMistake(t *testing.T, input any, err error, text string) {
	t.Helper()
	if !usage.Is(err) || !strings.Contains(err.Error(), text) {
		t.Errorf("%q gave %v, want a mistake that says %q", input, err, text)
	}
}

func TestDates(t *testing.T) {
	for text, want := range map[string]string{
		"2025-09-19":                     "2025-09-19T00:00:00Z",
		"2025-09-19 19:13":               "2025-09-19T19:13:00Z",
		"2025-09-19t19:13:52.5657400z":   "2025-09-19T19:13:52Z",
		"2025-09-19T22:00:00+08:00":      "2025-09-19T14:00:00Z",
		"2025-09-19 22:00:00 +0800":      "2025-09-19T14:00:00Z",
		"Fri Sep 19 22:00:00 2025 +0800": "2025-09-19T14:00:00Z",
		"Sep 19, 2025":                   "2025-09-19T00:00:00Z",
		"19.09.2025":                     "2025-09-19T00:00:00Z",
		"9/19/2025":                      "2025-09-19T00:00:00Z",
		"09/09/2025":                     "2025-09-09T00:00:00Z",
	} {
		if got, err := parseDate(text); err != nil || got.Format(time.RFC3339) != want {
			t.Errorf("%s = %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestAges(t *testing.T) {
	for text, hours := range map[string]time.Duration{"36h": 36, "14d": 336, "2W": 336, "1,5 days": 36} {
		if got, err := parseAge(text); err != nil || got != hours*time.Hour {
			t.Errorf("%s = %v, %v", text, got, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	tests := []struct {
		command  Command
		settings Settings
		want     string
	}{
		{Prune, Settings{"since": {"01/02/2025"}}, "write 2025-02-01 or 2025-01-02"},
		{Prune, Settings{"since": {"01.02.2025"}}, "reads two ways"},
		{Prune, Settings{"now": {"2025-02-30"}}, `--now "2025-02-30": give a date like`},
		{Prune, Settings{"max-age": {"14"}}, "h, d or w"},
		{Prune, Settings{"max-age": {"3m"}}, "h, d or w"},
		{Prune, Settings{"max-age": {"1,000h"}}, "h, d or w"},
		{Prune, Settings{"max-age": {"1d"}, "since": {"2025-01-01"}}, "give one of them"},
		{Prune, Settings{"budget": {"0"}}, "from 1"},
		{Prune, Settings{"budget": {"3"}, "baseline": {"last-success:x.yml"}}, "cannot go with --budget"},
		{Prune, Settings{"baseline": {""}}, "the value is empty"},
		{Prune, Settings{"format": {"html"}}, "matrix or source"},
		{Prune, Settings{"github": {"octo/.."}}, "OWNER/NAME"},
		{Prune, Settings{"path": {":(magic)src"}}, "magic"},
		{Attribute, Settings{"threshold": {"0.05"}}, "may mean 0.05% or 5%"},
	}
	for _, test := range tests {
		_, err := Parse(test.command, test.settings)
		wantMistake(t, test.settings, err, test.want)
	}
}

func TestConfigAsPeopleSaveIt(t *testing.T) {
	const config = "# Policy\nbaseline: 1.10\nmax-age: 14d\npath:\n  - src\n  - ':!docs'\nskip: '#12'\n"
	want := Settings{"baseline": {"1.10"}, "max-age": {"14d"}, "path": {"src", ":!docs"}, "skip": {"#12"}}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(config)
	for name, text := range map[string]string{
		"plain":       config,
		"BOM, CRLF":   "\ufeff" + strings.ReplaceAll(config, "\n", "\r\n"),
		"CR":          strings.ReplaceAll(config, "\n", "\r"),
		"UTF-16":      utf16,
		"letter case": strings.Replace(config, "max-age", "Max_Age", 1),
		"documents":   "---\n" + config + "---\n",
		"block":       strings.Replace(config, "\n  - src\n  - ':!docs'", " |\n  src\n\n  :!docs", 1),
	} {
		got, err := ReadConfig("c.yml", strings.NewReader(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestConfigMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"\npaths: [src]":             `c.yml:2: unknown key "paths"; did you mean path?`,
		"output: /etc/passwd":        "cannot be set in a config file",
		"keep: abc1234":              "cannot be set in a config file",
		"baseline: #2917":            "quote a pull request",
		"budget: [1, 2]":             "a single value",
		"budget: |\n  1\n  2\n":      "a single value",
		"baseline: ''":               "is empty",
		"budget: 1\nBudget: 2":       "set twice",
		"path: !docs":                "write ':!PATH'",
		"max-age: soon":              `max-age "soon"`,
		"max-age:14d":                "a space after the colon",
		"path: **/*.py":              "quote values",
		strings.Repeat("#", 1<<20+1): "limit of 1 MiB",
	} {
		_, err := ReadConfig("c.yml", strings.NewReader(text))
		wantMistake(t, text[:min(40, len(text))], err, want)
	}
}

func TestAFlagWins(t *testing.T) {
	config := Settings{"since": {"2025-01-01"}, "path": {"a", "b"}, "budget": {"3"}}
	want := Settings{"max-age": {"7d"}, "path": {"c"}, "budget": {"3"}}
	if diff := cmp.Diff(want, Settings{"max-age": {"7d"}, "path": {"c"}}.Over(config)); diff != "" {
		t.Error(diff)
	}
}

func FuzzReadConfig(f *testing.F) {
	f.Add("max-age: 14d\npath: &p [a, b]\nskip: *p\nsince: 2025-01-02\n")
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := ReadConfig("c.yml", strings.NewReader(text))
		if err != nil && !usage.Is(err) {
			t.Errorf("%v is not the user's mistake", err)
		}
		for name := range settings {
			if _, err := configOption(name); err != nil {
				t.Error(err)
			}
		}
	})
}
