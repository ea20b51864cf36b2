package gitrepo

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/perfprune/perfprune/internal/history"
)

func FuzzIndex(f *testing.F) {
	repo := sample(f)
	for _, version := range []string{"1", "2", "2,100"} {
		stem := repo.Dir + "/" + version
		name := gitWithInput(f, repo.Dir, "main~8\n", "pack-objects", "-q", "--revs", "--index-version="+version, stem)
		f.Add(must(os.ReadFile(stem+"-"+strings.TrimSpace(name)+".idx"))(f), revParse(f, repo.Dir, "main~8").Short())
	}
	f.Fuzz(func(t *testing.T, data []byte, digits string) {
		x, err := openIndex(bytes.NewReader(data), int64(len(data)))
		s, ok := parseSpan(digits)
		if err != nil || !ok {
			return
		}
		hashes, _ := x.appendWithin(nil, s)
		for _, hash := range hashes {
			if !bytes.Contains(data, hash[:]) || !strings.HasPrefix(hash.String(), strings.ToLower(digits)) {
				t.Errorf("%s finds %s", digits, hash)
			}
			_, _ = x.find(hash) // it must only return
		}
	})
}

func FuzzPack(f *testing.F) {
	dir := sample(f).Clone("--bare")
	p := open(f, dir).objects.packs[0]
	data := must(io.ReadAll(p.body))(f)
	for position := range p.index.count() {
		if offset := must(p.index.offset(position))(f); position%8 == 0 {
			f.Add(data, offset)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, offset int64) {
		p.body, p.bases = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), newCache[packEntry](1<<20)
		kind, kindErr := p.kindAt(offset)
		if o, err := p.objectAt(offset); err == nil && (kindErr != nil || kind != o.kind || len(o.data) > maxObjectSize) {
			t.Errorf("a %s of %d bytes is said to be a %s (%v)", o.kind, len(o.data), kind, kindErr)
		}
	})
}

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
	f.Add("tree " + emptyTree.String() + "\nparent " + emptyBlob.String() + "\ncommitter C <c@example.com> 7 +0000\nencoding latin1\n\nCaf\xe9\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parseCommit(history.Hash{}, []byte(text))
		if err == nil && (!utf8.ValidString(c.Message) || !utf8.ValidString(c.CommitterEmail) || c.Time.Year() > 9999 || c.Time.Unix() < 0) {
			t.Errorf("got %+v", c)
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
