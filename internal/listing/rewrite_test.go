package listing

import (
	"slices"
	"strings"
	"testing"
)

func rewrite(t testing.TB, text string, dropped ...string) string {
	t.Helper()
	l := mustRead(t, text)
	var out strings.Builder
	if err := l.Rewrite(&out, strings.NewReader(text), verdicts(l, func(i int) bool { return slices.Contains(dropped, l.Entries[i].Name()) })); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestRewrite(t *testing.T) {
	// What stands between « and » must go when 3f2a9c1, b81c0de and #1 are dropped.
	for _, marked := range []string{
		"«3f2a9c1 é\n»c47e15a b\n«b81c0de c\n»\n",
		"Queue:\n«- Tune it (#1)\n  - A detail\n»- Inline it (#2)\n\nBye\n\n",
		"- Both #1, #2\n- Other #3\n",
		"«commit 3f2a9c1\nAuthor: A\n\n    a\n\n    b81c0de in a body\n\n»commit c47e15a\nAuthor: A\n\n    c\n",
		"«3f2a9c1 a\n main.go | 2 +-\n 1 file changed\n»c47e15a b\nDone\n",
		"title,commit\n«\"a\nb\",3f2a9c1\n»c,c47e15a\n",
		"| Commit |\n|---|\n«| 3f2a9c1 |\n»| c47e15a |\n",
		"| Commit | Title |\n|---|---|\n«| 3f2a9c1, b81c0de | a |\n»| 3f2a9c1, c47e15a | b |\n",
		"<ul>«<li>3f2a9c1 a</li>»<li>c47e15a b</li>\n«  <li>\n b81c0de c</li>\n»</ul>\n",
		"<p>«3f2a9c1 a<br>\n»c47e15a b<br>\n</p>\n",
		"<div>\n  <p>«3f2a9c1 a<br>\n»  c47e15a b<br>\n  </p>\n</div>\n",
		"«#1, »#2, #3\n",
		"[«\n {\"sha\": \"3f2a9c1\"},\n {\"pr\": 1},»\n {\"pr\": 2}«,\n \"b81c0de\"»\n]\n",
		"{\"commits\": [«{\"sha\": \"3f2a9c1\"}, {\"sha\": \"b81c0de\"}»], \"total\": 2}\n",
		"[{}«, {\"pr\": 1}», {\"pr\": 2}]\n",
		"«{\"pr\": 1}\n»{\"pr\": 2}\n",
		"Here:\n```json\n[«\n  {\"pr\": 1, \"sha\": \"3f2a9c1\"},»\n  {\"sha\": \"c47e15a\"}\n]\n```\n",
	} {
		text, want := "", ""
		for piece := range strings.SplitSeq(marked, "»") {
			kept, gone, _ := strings.Cut(piece, "«")
			text, want = text+kept+gone, want+kept
		}
		for how, save := range savedAs {
			if got := rewrite(t, save(text), "3f2a9c1", "b81c0de", "#1"); got != save(want) {
				t.Errorf("saved %s: got %q, want %q", how, got, save(want))
			}
		}
	}
}

func TestRewriteLeavesTheOtherEntries(t *testing.T) {
	for name, text := range samples(t) {
		all := strings.Fields(names(mustRead(t, text)))
		if got, want := names(mustRead(t, rewrite(t, text, all[len(all)-1]))), strings.Join(all[:len(all)-1], " "); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func verdicts(l *Listing, drop func(entry int) bool) Verdicts {
	v := Verdicts{Dropped: make([]bool, len(l.Entries))}
	for i, e := range l.Entries {
		v.Dropped[i] = drop(i)
		if !v.Dropped[i] {
			v.Staying = append(v.Staying, e)
		}
	}
	return v
}
