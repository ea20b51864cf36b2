package gitrepo

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/gitrepo/pack"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/usage"
)

// looseThenPacked runs a test before and after git has packed the objects and refs.
func looseThenPacked(t *testing.T, dir string, test func(*testing.T, *Repo)) {
	t.Run("loose", func(t *testing.T) { test(t, open(t, dir)) })
	run(t, dir, "gc -q")
	t.Run("packed", func(t *testing.T) { test(t, open(t, dir)) })
}

func TestLookup(t *testing.T) {
	repo := sample(t)
	dir, tip := repo.Clone(), repo.Tip()
	run(t, dir, `tag -a -m Inner inner HEAD~2; -c advice.nestedTag=false tag -a -m Outer outer inner; tag tree HEAD^{tree};
		branch feature/é HEAD~3; branch cafe HEAD~4; branch config HEAD~4; branch same v1; tag same v1; fetch -q origin side;
		branch --track local main; update-ref ORIG_HEAD HEAD~5`)
	described := testkit.Git(t, dir, "describe")
	looseThenPacked(t, dir, func(t *testing.T, r *Repo) {
		shown := map[string]string{
			"HEAD": "main", "@": "main", "@{u}": "origin/main", "main@{UPSTREAM}": "origin/main", "local@{u}": "main",
			tip.String(): tip.Short(), strings.ToUpper(tip.String()[:7]): tip.Short(), tip.String()[:4]: tip.Short(),
			revParse(t, dir, "outer").Short(): revParse(t, dir, "outer^0").Short(), described: tip.Short(),
		}
		for name := range strings.FieldsSeq(`main heads/main refs/heads/main v1 tags/v1 inner outer feature/é cafe config same
			origin origin/side remotes/origin/side FETCH_HEAD ORIG_HEAD`) {
			shown[name] = name
		}
		for name, shown := range shown {
			want := history.Ref{Name: shown, Hash: revParse(t, dir, name+"^{commit}")}
			if got, err := r.Lookup(t.Context(), name); got != want || err != nil {
				t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
			}
		}
		if got := must(r.Lookup(t.Context(), "side"))(t); got != (history.Ref{Name: "origin/side", Hash: revParse(t, dir, "origin/side")}) {
			t.Errorf("side: got %v", got)
		}
		for _, name := range []string{
			"", "absent", "tree", "feature", "main/x", "mai", "heads", "../HEAD", "refs/../HEAD", "index", "a b", "a\x00", "v1..main",
			strings.Repeat("x", 5000), strings.Repeat("1", 40), strings.Repeat("0", 40), revParse(t, dir, "tree").Short(),
		} {
			_, err := r.Lookup(t.Context(), name)
			wantIs(t, err, history.ErrNotFound)
		}
		for name, word := range map[string]string{"main@{1}": "git rev-parse", "@{-1}": "git rev-parse", "cafe@{u}": "no upstream"} {
			_, err := r.Lookup(t.Context(), name)
			if wantError(t, err, word); !usage.Is(err) {
				t.Errorf("%v is no usage error", err)
			}
		}
	})
}

func TestHeadWithoutBranchOrCommit(t *testing.T) {
	repo := testkit.NewRepo(t)
	r := open(t, repo.Dir)
	_, err := r.Lookup(t.Context(), "HEAD")
	wantIs(t, err, history.ErrNotFound)
	wantError(t, err, `"main" has no commit yet`)

	repo.SetRef("HEAD", repo.Commit("First"))
	if got := must(r.Lookup(t.Context(), "HEAD"))(t); got != (history.Ref{Name: "HEAD", Hash: repo.Tip()}) {
		t.Errorf("got %v", got)
	}
}

// twins returns two pack.Objects whose hashes start with the same seven digits.
func twins(kinds [2]plumbing.ObjectType) [2]pack.Object {
	seen := [2]map[string]pack.Object{{}, {}}
	for i := 0; ; i++ {
		text := fmt.Appendf(nil, "tree %s\nauthor D <d@example.com> 1 +0000\ncommitter D <d@example.com> 1 +0000\n\n%d\n", emptyTree, i)
		o := pack.Object{Type: kinds[i%2], Data: text}
		digits := o.Hash().String()[:7]
		if other, ok := seen[1-i%2][digits]; ok {
			return [2]pack.Object{o, other}
		}
		seen[i%2][digits] = o
	}
}

func store(t testing.TB, dir string, o pack.Object) history.Hash {
	t.Helper()
	hash, _ := history.ParseHash(strings.TrimSpace(gitWithInput(t, dir, string(o.Data), "hash-object", "-w", "--literally", "--stdin", "-t", o.Type.String())))
	return hash
}

func TestAmbiguity(t *testing.T) {
	repo := sample(t)
	var commits []history.Hash
	for _, second := range []plumbing.ObjectType{plumbing.CommitObject, plumbing.BlobObject} {
		for _, o := range twins([2]plumbing.ObjectType{plumbing.CommitObject, second}) {
			hash := store(t, repo.Dir, o)
			repo.SetRef("refs/keep/"+hash.String(), hash)
			if o.Type == plumbing.CommitObject {
				commits = append(commits, hash)
			}
		}
	}
	tip := repo.Tip().String()
	run(t, repo.Dir, "branch v1 main; branch "+tip[:8]+" side; tag -a -m Tag annotated")
	looseThenPacked(t, repo.Dir, func(t *testing.T, r *Repo) {
		twin, lone := commits[0].String(), commits[2].String()
		for name, choices := range map[string][]string{
			"v1":     {"refs/tags/v1", "refs/heads/v1"},
			tip[:8]:  {tip, "refs/heads/" + tip[:8]},
			twin[:7]: {twin, commits[1].String()},
		} {
			_, err := r.Lookup(t.Context(), name)
			wantIs(t, err, history.ErrAmbiguous)
			wantError(t, err, choices...)
			for _, choice := range choices {
				must(r.Lookup(t.Context(), choice))(t)
			}
		}
		got := must(r.Find(t.Context(), []string{
			twin[:7], twin, lone[:7], tip[:8], tip[:39], "1234567", "main",
			revParse(t, repo.Dir, "annotated").String(), revParse(t, repo.Dir, "main:src").Short(),
		}))(t)
		want := []history.Match{{Ambiguous: true}, {Hash: commits[0]}, {Hash: commits[2]}, {Hash: repo.Tip()}, {Hash: repo.Tip()}, {}, {}, {}, {}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestTags(t *testing.T) {
	repo := sample(t)
	run(t, repo.Dir, `tag -a -m Inner v2 main~1; -c advice.nestedTag=false tag -a -m Outer v3/nested v2; tag other;
		tag -a -m Key v-key main:src/1.txt; tag v-tree main:src; tag v-moved v1; pack-refs --all; tag -f v-moved main`)
	overwrite(t, filepath.Join(repo.Dir, "refs", "tags", "v4.lock"), nil)
	r := open(t, repo.Dir)
	var got []string
	for _, tag := range must(r.Tags(t.Context(), func(name string) bool { return name[0] == 'v' }))(t) {
		got = append(got, tag.Name)
		if want := repo.Git("log", "-1", "--format=%H %ct", tag.Name); want != fmt.Sprint(tag.Commit, tag.Time.Unix()) {
			t.Errorf("got %v, want %s", tag, want)
		}
	}
	if diff := cmp.Diff([]string{"v-moved", "v1", "v2", "v3/nested"}, got); diff != "" {
		t.Error(diff)
	}
	want := slices.Sorted(strings.FieldsSeq(repo.Git("for-each-ref", "--format=%(refname:short)")))
	if diff := cmp.Diff(want, must(r.RefNames(t.Context()))(t)); diff != "" {
		t.Error(diff)
	}
}

func TestPullRequest(t *testing.T) {
	repo := sample(t)
	side := revParse(t, repo.Dir, "side")
	repo.SetRef("refs/pull/1/head", side)
	repo.SetRef("refs/remotes/pull/12/merge", repo.Tip())
	looseThenPacked(t, repo.Dir, func(t *testing.T, r *Repo) {
		for _, want := range []history.PullRequest{{Number: 1, Head: side}, {Number: 12, Head: side, TestMerge: repo.Tip()}} {
			if got := must(r.PullRequest(t.Context(), want.Number))(t); got != want {
				t.Errorf("got %v, want %v", got, want)
			}
		}
		_, err := r.PullRequest(t.Context(), 2)
		wantIs(t, err, history.ErrNotFound)
	})
}

func TestManyPackedRefs(t *testing.T) {
	repo := sample(t)
	run(t, repo.Dir, "tag -a -m Tag annotated")
	tag := revParse(t, repo.Dir, "annotated")
	text := ""
	var names []string
	for i := range 1500 {
		names = append(names, fmt.Sprintf("refs/tags/t%d", 2*i))
		text += fmt.Sprintf("%s %s\n", tag, names[i])
	}
	path := filepath.Join(repo.Dir, "packed-refs")
	overwrite(t, path, []byte(text)) // unsorted, and with no header
	r := open(t, repo.Dir)
	must(r.Lookup(t.Context(), "t998"))(t)

	run(t, repo.Dir, "pack-refs --all")
	for _, name := range names {
		if must(r.refs.packedRef(name))(t) != tag || !must(r.refs.packedRef(name+"1"))(t).IsZero() {
			t.Fatalf("%s or %[1]s1 is wrong", name)
		}
	}
	if tags := must(r.Tags(t.Context(), func(name string) bool { return name[0] == 't' }))(t); len(tags) != len(names) {
		t.Errorf("got %d tags", len(tags))
	}

	file := &countingReader{data: must(os.ReadFile(path))(t)}
	check(t, newPackedRefs(file, int64(len(file.data))).scan("refs/tags/t998", func(string, history.Hash) bool { return false }))
	if file.reads > 10 {
		t.Errorf("one name took %d reads of %d bytes", file.reads, len(file.data))
	}
}

type countingReader struct {
	data  []byte
	reads int
}

func (c *countingReader) ReadAt(p []byte, at int64) (int, error) {
	c.reads++
	return bytes.NewReader(c.data).ReadAt(p, at)
}
