package gitrepo

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/perfprune/perfprune/internal/history"
)

func FuzzPackedRefs(f *testing.F) {
	line := emptyTree.String() + " refs/tags/v1\n^" + emptyBlob.String() + "\n"
	f.Add(line, "refs/")
	f.Add("# pack-refs with: peeled sorted \n"+strings.Repeat(line, 50), "refs/tags/v1")
	f.Fuzz(func(t *testing.T, text, prefix string) {
		_ = newPackedRefs(strings.NewReader(text), int64(len(text))).scan(prefix, func(name string, _ history.Hash) bool {
			if !strings.HasPrefix(name, prefix) || !strings.Contains(text, " "+name) {
				t.Errorf("%q finds %q", prefix, name)
			}
			return true
		})
	})
}

func FuzzCommit(f *testing.F) {
	f.Add("tree " + emptyTree.String() + "\nparent " + emptyBlob.String() + "\nauthor A\ncommitter C <c@example.com> 7 +0000\nencoding latin1\n\nCaf\xe9\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parseCommit(history.Hash{}, []byte(text))
		if err == nil && (!utf8.ValidString(c.Message) || !utf8.ValidString(c.CommitterEmail) || c.Time.Year() > 9999 || c.Time.Unix() < 0) {
			t.Errorf("got %+v", c)
		}
		outline, ok := parseOutline([]byte(text))
		if ok && (err != nil || !slices.Equal(outline.Parents, c.Parents)) {
			t.Errorf("the outline is %+v, and the commit %+v (%v)", outline, c, err)
		}
	})
}

func FuzzTree(f *testing.F) {
	f.Add([]byte("100644 a\x00" + string(emptyBlob[:]) + "40000 b\x00" + string(emptyTree[:])))
	f.Fuzz(func(t *testing.T, data []byte) {
		for c := (treeCursor{rest: data}); c.next() == nil && !c.done(); {
			if entry := " " + string(c.name) + "\x00" + string(c.file.Hash[:]); len(c.name) == 0 || !bytes.Contains(data, []byte(entry)) {
				t.Errorf("got %q", entry)
			}
		}
	})
}
