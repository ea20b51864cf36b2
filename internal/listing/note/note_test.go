package note_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/note"
)

// In the cases, <pull/1> is short for a Markdown link to that page of acme/engine.
var shorthand = regexp.MustCompile(`<(pull|issues|commit)/(\w+)>`)

func expand(text string) string {
	return strings.ReplaceAll(shorthand.ReplaceAllString(text, "[#$2](https://example.com/acme/engine/$1/$2)"), "[#3f2a9c1]", "[3f2a9c1]")
}

func links(label string) (string, bool) {
	url, ok := map[string]string{
		"#12": "https://example.com/acme/engine/pull/12", "pooling": "https://example.com/acme/engine/pull/13",
		"#7": "https://example.com/acme/engine/issues/7", "@ann": "https://example.com/ann",
	}[label]
	return url, ok
}

func names(entries []entry.Entry) string {
	var all []string
	for _, e := range entries {
		name := e.Hash
		if e.PR != 0 {
			name += fmt.Sprint("#", e.PR)
		}
		if e.Repo != "" && e.Repo != "acme/engine" {
			name = e.Repo + name
		}
		all = append(all, name)
	}
	return strings.Join(all, " ")
}

func TestOwnReferences(t *testing.T) {
	for text, want := range map[string]string{
		"Pool buffers (#12)":                                   "#12",
		"Pool buffers (#12, #13).":                             "#12 #13",
		"Pool buffers. #12,#13":                                "#12 #13",
		"Pool buffers (#12) (1.2.0)":                           "#12",
		"Pool buffers (#11) (#12)":                             "#12",
		"Pool buffers (#12 2/3)":                               "#12",
		"Pool buffers, see #12 (@ann)":                         "#12",
		"Pool buffers (#12). This halves the copies of #9 too": "#12",
		"Merge pull request #12 from ann/pool":                 "#12",
		"#12: Pool buffers":                                    "#12",

		"Pool buffers. PR <pull/12> by [@ann](https://example.com/ann).":                        "#12",
		`Quiet it \(\#7\) [\#12](https://h/acme/engine/pull/12) ([bo](https://example.com/bo))`: "#12",
		"Pool buffers. <pull/12>† <pull/13>":                                                    "#12 #13",
		"Pool buffers (Ann (Annie Lee), PR <pull/12>)":                                          "#12",
		"Fixed a stall in <pull/12>.":                                                           "#12",
		"Pool buffers (#9) in <pull/12>":                                                        "#12",
		"Pool buffers. <pull/12> Enable it with a flag.":                                        "#12",
		"<pull/12>: Pool buffers. ([@ann][])":                                                   "#12",
		"Pool buffers ([#12])":                                                                  "#12",
		"Pool buffers ([details][pooling])":                                                     "#13",

		"pool buffers (<commit/3f2a9c1>, closes <issues/8>)":                   "3f2a9c1",
		"pool buffers (<issues/12>) (<commit/3f2a9c1>), closes #8, #9":         "3f2a9c1#12",
		"<pull/12> <commit/3f2a9c1> Thanks [@ann](https://h/ann)! - Pool them": "3f2a9c1#12",
		"Pool buffers (#12) (3f2a9c1)":                                         "3f2a9c1#12",

		"Pool buffers (`#12 <https://h/acme/engine/pull/12>`_)": "#12",
		"Pool buffers (`#12`_)":                                 "#12",
		"Pool buffers. :issue:`7` :pr:`12, 13`":                 "#12 #13",
		"Pool buffers. {issue}`7` {pr}`12`":                     "#12",

		"Needs a new allocator [#12](https://h/other/lib/pull/12)": "other/lib#12",
		"other/lib#12 (faster free lists)":                         "other/lib#12",
		"Update other/lib#5 (#12)":                                 "#12",

		"Fix a typo on line #856 <pull/12>":          "#12",
		`Revert "Pool buffers (#9)" (#12)`:           "#12",
		"Revert <pull/9>. PR <pull/12>":              "#12",
		"Update the library to 3f2a9c1 (#12)":        "#12",
		"Pool buffers (fixes #7) (#12)":              "#12",
		"Pool buffers (#12) (regression from #9)":    "#12",
		"Fix a typo on line #856":                    "",
		`Revert "Pool buffers (#9)"`:                 "",
		"Revert <pull/9>":                            "",
		"Fix a stall introduced in <pull/9>":         "",
		"Undo the pooling (#9) because it is slower": "",
		"Fix a stall in <pull/9>. (<issues/7>)":      "",
		"Pool buffers (#12) Ann Lee, 2024-03-05":     "#12",
		"Fix a lint rule <pull/12>":                  "#12",
		"Specialize get to <pull/12> (@ann)":         "#12",
		"Fix a stall, closes #7":                     "",
		"Fix a stall (<issues/7>)":                   "",
		"Fix a stall ([#7])":                         "",
		"Allow comments such as `#12`":               "",
		"Escape it as &#12;":                         "",
	} {
		if got := names(note.Parse(expand(text), links).Entries); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestTitles(t *testing.T) {
	for text, want := range map[string]string{
		"Pool buffers (#12) (@ann)":                         "Pool buffers (#12)",
		"Pool `a<b>` by @ann in <pull/12>":                  "Pool `a<b>`",
		"**io:** log in (<issues/12>) (<commit/3f2a9c1>)":   "io: log in",
		"[Pool buffers](https://h/acme/engine/pull/12)":     "Pool buffers",
		"`#12 <https://h/acme/engine/pull/12>`_: Pool them": "Pool them",
		"Document [the pool](https://h/docs). PR <pull/12>": "Document the pool.",
	} {
		if got := note.Parse(expand(text), links).Title; got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestReferencesIncludeMentions(t *testing.T) {
	text := expand("Revert <pull/9> and 3f2a9c1,\nsee [pooling]. Closes [#7]. (#12)")
	if got, want := names(note.Mentions(text, links)[:5]), "#9 3f2a9c1 #13 #7 #12"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
