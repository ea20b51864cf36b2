package listing

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// clean rewrites a changelog in which the PRs below 100 are old.
func clean(t testing.TB, text string) string {
	t.Helper()
	l, err := read(text)
	if errors.Is(err, ErrNoEntries) {
		return text
	} else if err != nil {
		t.Fatal(err)
	}
	v := verdicts(l, func(i int) bool { return l.Entries[i].PR < 100 })
	for i, isDropped := range v.Dropped {
		if !isDropped {
			v.Recent = append(v.Recent, i)
		}
	}
	v.Staying = append(v.Staying, Entry{PR: 500}) // recent, but not listed
	var out strings.Builder
	if err := l.Rewrite(&out, strings.NewReader(text), v); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// splitMarked returns a text without its « and », and also without what is between them.
func splitMarked(marked string) (whole, cleaned string) {
	for piece := range strings.SplitSeq(marked, "»") {
		kept, gone, _ := strings.Cut(piece, "«")
		whole, cleaned = whole+kept+gone, cleaned+kept
	}
	return whole, cleaned
}

func TestCleanChangelog(t *testing.T) {
	const url, stamp = "https://h/o/r/pull/", "2024-03-05T06:07:08.1234567Z "
	for name, marked := range map[string]string{
		"paragraphs, quotations, code and nested items": "# A\n\n«- Old, and\n  wrapped (#1)\n\n  More.\n\n  > Quoted.\n\n  ```\n  - code\n\n  # more\n  ```\n  - Detail\n\n»- New (#101)\n",
		"an unindented line":                            "# A\n\n«- Old (#1).\nAnd its rest.\n»- New (#101)\n",
		"text after a plain list":                       "- New (#101)\n«- Old (#1)\n»Done\n",
		"too little indentation":                        "# A\n\n«*   Old (#1)\n  * Detail\n* Old\n\n ([#2](" + url + "2))\n»* New (#101)\n",
		"numbered items":                                "# A\n\n«1. Old (#1)\n  - Detail\n»2. New (#101)\n«3. Old (#2)\n  - Detail\n»\nThanks.\n",
		"tabs":                                          "# A\n\n-\tNew (#101)\n\t-\tDetail\n«-\tOld (#1)\n\t-\tDetail\n»-\tNew (#102)\n",
		"several references":                            "- Both (#1, #101)\n«- Old (#2, #3)\n»- New (#102)\n",
		"a mention of a recent commit":                  "- Old, redone by #101 later (#1)\n- Old (#2)\n\n  Undone by #500.\n«- Old, closes #300 (#3)\n»- New (#101)\n",
		"loose mentions of a recent commit":             "- Old, see GH-500 too (#1)\n- Old, until PR 500 came (#2)\n- Old ([why](" + url + "500#issuecomment-7)) (#3)\n- Old (:pr:`4`, :gh-pr:`500`)\n«- Old, 500 times (#5)\n»- New (#101)\n",
		"a heading that names a recent commit":          "# A\n\n## Pools (#500)\n\n«- Old (#1)\n\n»## B\n\n- New (#101)\n",
		"new notes that speak of old commits":           "## Unreleased\n\n- Speed up the work of pool #1\n\n## 2.0\n\n### Added\n\n- New (#101)\n\n### Fixed\n\n- Mend a stall (see #2)\n- Add a parser for files of any size\n  - It uses the pool (#3)\n«- Old (#4)\n- Old #7 by @ann\n- Old #8 (@ann)\n\n## 1.0\n\n- Speed up the work of pool #5\n- Mend a stall (see #6)\n»",
		"words that make a mention":                     "## 2.0\n\n- Partly undo [#1](" + url + "1)\n- Mend it (follow-up #2)\n- Raise zlib (upstream #3)\n«- Old (#4)\n- Old (#5)\n»",
		"plain captions":                                "## 2.0\n\nAdded:\n* New (#101)\n«\nBug fixes:\n* Old (#1)\n\n## 1.0\n\nOther changes:\n\n* Old (#2)\n»",
		"a caption directly below a note":               "# A\n\n«- Old (#1)\n»**Added**\n«- Old (#2)\n»- New (#101)\n«- Old (#3)\n»Fixed:\n- New (#102)\n",
		"the label of the next section":                 "«2.0\n===\n\n* Old. :pr:`1`\n\n».. _first:\n\n1.0\n===\n\n* New. :pr:`101`\n",
		"several PRs in a cell":                         "| PR | Title |\n|---|---|\n| #1, #101 | Both |\n| #4/#102 | Both |\n«| #2, #3 | Old |\n»",
		"a fenced CSV":                                  "Ours:\n\n```csv\ntitle,pr\n«\"Old, really\",1\n»New,101\nBoth,\"#2, #102\"\n```\n",
		"code and quotations that are not indented":     "# A\n\n«- Old (#1):\n\n```js\nold()\n```\n\n- Old (#2)\n> Why.\n\n»- New (#101)\n«- Old (#3)\n»\n> On the release.\n",
		"a list in a quotation below a note":            "# A\n\n«- Old (#1)\n»> - Unknown\n> - New (#101)\n",
		"a recent nested item":                          "- Old (#1)\n  - Old (#2)\n  - New (#101)\n",
		"labels":                                        "- **io:**\n«  - Old (#1)\n»  - New (#101)\n«- **net:**\n  - Old (#2)\n»- **os:**\n«  - Old (#3)\n»  - Nothing\n",
		"emptied headings":                              "# Log\n\n## 2.0\n\n### Added\n\n- New (#101)\n\n«### Fixed\n\n- Old (#1)\n\n## 1.1\n\n### Fixed\n\n- Old (#2)\n\n---\n\n»## 1.0\n\nThe first.\n\n«- Old (#3)\n\n»## Never filled\n",
		"releases at uneven levels":                     "«<a name=\"1.1.0\"></a>\n## 1.1.0\n\n- Old (#1)\n\n### 1.0.2\n\n### Fixed\n\n- Old (#2)\n\n»### 1.0.1\n\n- New (#101)\n",
		"bold captions":                                 "## 1.0\n\n**Closed issues:**\n\n- Nothing\n\n«**Merged:**\n\n- Old (#1)\n\n»## 0.9\n\n- New (#101)\n",
		"comments":                                      "## 3.0\n\n<!-- Add notes here -->\n\n«- Old (#1)\n\n»## 2.0\n\n- New (#101)\n\n«## 1.0\n\n- Old (#2)\n\n»<!-- generated -->\n",
		"link definitions":                              "# 2\n\n- New ([#101]) [@Ann]\n\n[#101]: " + url + "101\n«\n# [1]\n\n- Old ([#1]) [@ann][]\n»\n«[1]: https://h/tag/1\n[#1]:\n  " + url + "1\n»[@ann]: https://h/ann\n[unused]: https://h\n",
		"a definition below a note":                     "# A\n\n«- Old ([#1])\n[#1]: " + url + "1\n»- New (#101)\n",
		"links in paragraphs":                           "# A\n\nThis reverts\n" + url + "2\n\n- New (#101)\n«- Old (#1)\n»\nThanks to Ann for [#3](" + url + "3)\n",
		"new contributors":                              "## Changes\n* New by @a in " + url + "101\n«* Old by @b in " + url + "1\n»\n## New Contributors\n«* @b made their first contribution in " + url + "1\n* @c made their first contribution in " + url + "2\n»* @a made their first contribution in " + url + "101\n",
		"reStructuredText":                              "=======\nChanges\n=======\n\n2.0\n===\n\nFixed\n~~~~~\n\n* New (`#101`_)\n\n«1.0\n===\n\nFixed\n~~~~~\n\n* Old. :pr:`1`\n\n  More::\n\n      code\n\n#. Old (`#2`_, by ann_)\n\n.. _ann: https://h/ann\n.. _#2: " + url + "2\n».. _`#101`: " + url + "101\n",
		"fenced in an issue":                            "Please clean this:\n\n```md\n## 2\n\n- New (#101)\n«\n## 1\n\n- Old ([#1])\n\n  More.\n\n[#1]: " + url + "1\n»```\n\nThanks.\n",
		"quoted in an issue":                            "Ours:\n\n> ## 2\n>\n> - New (#101)\n«>\n> ## 1\n>\n> - Old\n>   too (#1)\n»\nThanks.\n",
		"in a CI log":                                   stamp + "Building\n" + stamp + "## 2\n" + stamp + "- New (#101)\n«" + stamp + "## 1\n" + stamp + "- Old\n" + stamp + "  too ([#1])\n" + stamp + "[#1]: " + url + "1\n»" + stamp + "done\n",
		"git shortlog":                                  "«Ann (1):\n      Old (#1)\n\n»Bo Li (3):\n      New (#101)\n«      Old (#2)\n»      Nothing\n\n",
	} {
		text, want := splitMarked(marked)
		for how, save := range savedAs {
			got := clean(t, save(text))
			if diff := cmp.Diff(save(want), got); diff != "" && (how != "no final LF" || got != want) {
				t.Errorf("%s, saved %s (-want +got):\n%s", name, how, diff)
				break
			}
		}
		if again := clean(t, want); again != want {
			t.Errorf("%s: cleaning again gives %q", name, again)
		}
	}
}

func TestSecondNoteOnACommitSharesItsFate(t *testing.T) {
	text, want := splitMarked("- a (#1)\n- b (#1)\n«- c (#2)\n- d (#2)\n»- e (3f2a9c1)\n- f (#3)\n")
	var out strings.Builder
	v := Verdicts{Dropped: []bool{false, true, true, true, false, true}, Repeated: []int{5}}
	if err := mustRead(t, text).Rewrite(&out, strings.NewReader(text), v); err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", out.String(), err, want)
	}
}

func TestSecondRowOnAPullRequestStaysInADocument(t *testing.T) {
	text, want := splitMarked("# A\n\n| PR | Title |\n|---|---|\n| #1 | Pool |\n| #1 | Its limit |\n«| #1 | Pool |\n»")
	var out strings.Builder
	v := Verdicts{Dropped: []bool{false, true, true}, Repeated: []int{1, 2}}
	if err := mustRead(t, text).Rewrite(&out, strings.NewReader(text), v); err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", out.String(), err, want)
	}
}

func TestFencedCSVKeepsItsPullRequests(t *testing.T) {
	l := mustRead(t, "Ours:\n\n```\ncommit;pr;title\n3f2a9c1;12;Pool buffers\n```\n\nThanks, Ann\n")
	if diff := cmp.Diff([]Entry{{Line: 5, Hash: "3f2a9c1", PR: 12, Subject: "Pool buffers"}}, l.Entries); diff != "" {
		t.Error(diff)
	}
}

func TestRollWithoutBrackets(t *testing.T) {
	l := mustRead(t, "2024-03-05 ann@example.com Pool buffers o/r#12\n2024-03-04 bo@example.com Mend a stall from o/r#7\n")
	if got := names(l); got != "#12" {
		t.Errorf("got %q", got)
	}
}

func TestHugeChangelogIsReadButNotRewritten(t *testing.T) {
	text := "# A\n\n- Old (#1)\n" + strings.Repeat("\n", 1_000_000) + "- New (#101)\n"
	l := mustRead(t, text)
	if names(l) != "#1 #101" || len(l.Warnings) != 1 || !strings.Contains(l.Warnings[0], "over 32 MiB") {
		t.Errorf("got %s", describe(l))
	}
	var out strings.Builder
	err := l.Rewrite(&out, strings.NewReader(text), Verdicts{Dropped: []bool{true, false}})
	if err == nil || !strings.Contains(err.Error(), "over 32 MiB") || out.Len() > 0 {
		t.Errorf("got %d bytes and error %v", out.Len(), err)
	}
}

func TestCountNotes(t *testing.T) {
	l := mustRead(t, "---\nhide:\n  - toc\n---\n# A\n\n- io:\n  - a (#1)\n    - detail\n  - b (#2)\n- c ([#3](h/o/r/issues/3))\n- d ([#4](h/o/r/issues/4))\n")
	count := l.CountNotes(func(i int) bool { return l.Entries[i].PR == 1 })
	if want := (NoteCount{Total: 4, Unresolved: 3, CitingIssues: 2, FirstLine: 10}); count != want {
		t.Errorf("got %+v, want %+v", count, want)
	}
	if got := l.WarningsWith(count)[0]; !strings.HasPrefix(got, "most of this changelog cannot be cleaned: 3 of 4 notes") {
		t.Errorf("got %q", got)
	}
	log := mustRead(t, "- a remark\n\n3f2a9c1 a\nb81c0de b\n")
	if count := log.CountNotes(func(int) bool { return true }); count != (NoteCount{}) {
		t.Errorf("a log has notes: %+v", count)
	}
}

func TestFormsThatNameNoCommitSayWhatToRun(t *testing.T) {
	for text, want := range map[string]string{
		"Ann (2):\n      Pool buffers\n      Drop a lock\n":                              "git shortlog prints no hashes",
		"2024-03-05 ann@example.com Pool buffers\n2024-03-04 bo@example.com Drop a lock": "in the dependency's repository",
		"- Fix a stall. (`#7 <https://h/o/r/issues/7>`_)\n":                              "the notes link to issues",
	} {
		_, err := read(text)
		if !errors.Is(err, ErrUnusableForm) || !errors.Is(err, ErrNoEntries) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "run `git log") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

// randomChangelog returns a changelog, and the texts that cleaning must keep and must remove.
func randomChangelog(random *rand.Rand) (text string, kept, removed []string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var definitions string
	for i := range 1 + random.IntN(20) {
		if i == 0 || random.IntN(4) == 0 {
			text += fmt.Sprintf("\n%s Section %d\n\n", pick("#", "##", "###"), i)
		}
		pr := 1 + i + 100*random.IntN(2)
		url := fmt.Sprint("https://h/o/r/pull/", pr)
		reference := pick(" (#N)", ". #N", " ([#N])", ` [\#N](URL) ([ann](https://h/ann))`, ". PR [#N](URL) by @ann.", " by @ann in URL", "")
		parts := []string{pick("- ", "* ") + "Note N" + pick("", ",\n  wrapped N", " on line #99 N") + reference + "\n" +
			pick("", "", "  - Detail N\n", "\n  Paragraph N\n", "\n  > Quote N\n", "\n  ```\n  # Code N\n  ```\n", "\n      Code N\n")}
		if reference == " ([#N])" {
			parts = append(parts, "[#N]: URL\n")
		}
		for j := range parts {
			parts[j] = strings.NewReplacer("URL", url, "Note", "Note", "N", fmt.Sprint(pr)).Replace(parts[j])
		}
		text, definitions = text+parts[0]+pick("", "\n"), definitions+strings.Join(parts[1:], "")
		if pr < 100 && reference != "" {
			removed = append(removed, parts...)
		} else {
			kept = append(kept, parts...)
		}
	}
	return text + "\n" + definitions, kept, removed
}

func FuzzCleanKeepsWhatStays(f *testing.F) {
	for seed := range uint64(100) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		text, kept, removed := randomChangelog(rand.New(rand.NewPCG(seed, 0)))
		got := clean(t, text)
		for _, part := range kept {
			if !strings.Contains(got, part) {
				t.Fatalf("lost %q of\n%s", part, text)
			}
		}
		for _, part := range removed {
			for line := range strings.Lines(part) {
				if len(kept)+len(removed) > 2 && strings.ContainsAny(line, "0123456789") && slices.Contains(slices.Collect(strings.Lines(got)), line) {
					t.Fatalf("left %q of\n%s", line, text)
				}
			}
		}
		if again := clean(t, got); again != got {
			t.Fatalf("cleaning again changes\n%s\nto\n%s", got, again)
		}
	})
}

// FuzzCleanOnlyRemoves checks, on any text, that the output is part of the input, and that it has
// all of each note with a kept entry.
func FuzzCleanOnlyRemoves(f *testing.F) {
	for seed := range uint64(8) {
		text, _, _ := randomChangelog(rand.New(rand.NewPCG(seed, 1)))
		f.Add(text, uint8(0b0110))
	}
	f.Add("A\n===\n\n1. a `#1`_\n\t- b :pr:`2`\n\n> - c (#3)\n\n```\n- d (#4)\n```\n.. _#1: h/o/r/pull/1\n", uint8(0b0101))
	f.Fuzz(func(t *testing.T, text string, mask uint8) {
		l, err := read(text)
		if err != nil || l.notes == nil || l.whyReadOnly != "" || strings.HasPrefix(text, "\x1f\x8b") {
			return
		}
		v := verdicts(l, func(i int) bool { return mask>>(i%8)&1 == 1 })
		var out strings.Builder
		if err := l.Rewrite(&out, strings.NewReader(text), v); err != nil {
			t.Fatal(err)
		}
		if !isSubsequence(out.String(), text) {
			t.Fatalf("got %q, which has new bytes", out.String())
		}
		doc, cuts := l.notes.document, l.notes.cuts(l.Entries, v)
		for i, n := range l.notes.all {
			item := doc.Items[n.First]
			stays := slices.ContainsFunc(l.notes.entries[i], func(e int) bool { return !v.Dropped[e] })
			for _, cut := range cuts {
				if stays && cut.Start < item.End && item.Start < cut.End {
					t.Fatalf("the note on line %d stays, but is cut in %q", item.FirstLine, out.String())
				}
			}
		}
	})
}

func isSubsequence(part, whole string) bool {
	for i := range len(part) {
		at := strings.IndexByte(whole, part[i])
		if at < 0 {
			return false
		}
		whole = whole[at+1:]
	}
	return true
}
