package gitrepo

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/gitrepo/pack"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
)

// The names sort differently as files and as folders, and each keeps turning into the other.
func TestRandomTrees(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"a", "a.c", "a-", "a0", "ab", "é"}
	modes := []string{"100644", "100644", "100755", "120000"}
	var script strings.Builder
	for i := range 200 {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter D <d@example.com> %d +0000\ndata 0\n", i)
		for range random.IntN(6) {
			path := names[random.IntN(len(names))]
			for range random.IntN(3) {
				path += "/" + names[random.IntN(len(names))]
			}
			switch random.IntN(8) {
			case 0:
				fmt.Fprintf(&script, "D %s\n", path)
			case 1:
				fmt.Fprintf(&script, "M 160000 %040d %s\n", i+1, path)
			default:
				fmt.Fprintf(&script, "M %s inline %s\ndata 1\n%d\n", modes[random.IntN(len(modes))], path, random.IntN(3))
			}
		}
	}
	repo := testkit.NewRepo(t)
	gitWithInput(t, repo.Dir, script.String(), "fast-import", "--quiet")
	agreeWithGit(t, open(t, repo.Dir), repo.Dir)
}

func TestOddCommits(t *testing.T) {
	repo := testkit.NewRepo(t)
	tip := repo.Commit("First")
	const people = "author A <a@example.com> 5 +0000\ncommitter C <c@example.com> 1700000000 -0730\n"
	for _, rest := range []string{
		people + "encoding ISO-8859-1\n\nCaf\xe9\n",
		people + "encoding EUC-JP\n\n\xc6\xfc\xcb\xdc\n",
		people + "encoding Shift_JIS\n\n\x93\xfa\x96\x7b\n",
		people + "encoding KOI8-R\n\n\xcd\xc9\xd2\n",
		people + "encoding unheard-of\n\nPlain\n",
		people + "\nStray \xff byte, no final newline",
		people + "gpgsig -----BEGIN PGP SIGNATURE-----\n \n committer X <x@example.com> 1 +0000\n -----END PGP SIGNATURE-----\n\nSigned\n",
		people + "mergetag object " + tip.String() + "\n type commit\n \n parent " + tip.String() + "\n encoding KOI8-R\n\nMérge\n",
		people + "\nBody\n\ncommitter X <x@example.com> 1 +0000\n",
		people + "\n",
		"author <> 5 +0000\ncommitter <> 7 +0000\n\nNobody\n",
	} {
		tip = store(t, repo.Dir, pack.Object{Type: plumbing.CommitObject, Data: fmt.Appendf(nil, "tree %s\nparent %s\n%s", emptyTree, tip, rest)})
	}
	repo.SetRef("refs/heads/main", tip)
	looseThenPacked(t, repo.Dir, func(t *testing.T, r *Repo) { agreeWithGit(t, r, repo.Dir) })
}

func TestFiles(t *testing.T) {
	repo := sample(t)
	want := map[string]history.File{"absent": {}, "src/3.txt": {}, "src/4": {}, "src/4.txt/below": {}, "src/deep/z": {}}
	for path, mode := range map[string]uint32{"src": 0o40000, "src/4.txt": 0o100755, "src/deep/notes.txt": 0o100644} {
		want[path] = history.File{Mode: mode, Hash: revParse(t, repo.Dir, "main:"+path)}
	}
	r := open(t, repo.Dir)
	for path, file := range want {
		got := must(r.Files(t.Context(), []history.FileRef{{Commit: repo.Tip(), Path: path}}))(t)
		if diff := cmp.Diff([]history.File{file}, got); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}

func TestOldModesAreNoChange(t *testing.T) {
	repo := testkit.NewRepo(t)
	first := repo.Commit("First", testkit.Write("a", ""))
	tree := store(t, repo.Dir, pack.Object{Type: plumbing.TreeObject, Data: append([]byte("100664 a\x00"), emptyBlob[:]...)})
	c := &history.Commit{Tree: tree, Parents: []history.Hash{first}}
	if changes := must(open(t, repo.Dir).Changes(t.Context(), c))(t); len(changes) != 0 {
		t.Errorf("got %v", changes)
	}
}

func TestHugeBlob(t *testing.T) {
	testkit.SkipIfShort(t)
	repo := testkit.NewRepo(t)
	repo.Git("config", "core.compression", "1")
	hash := store(t, repo.Dir, pack.Object{Type: plumbing.BlobObject, Data: make([]byte, pack.MaxObjectSize+1)})
	repo.SetRef("refs/tags/huge", hash)
	looseThenPacked(t, repo.Dir, func(t *testing.T, r *Repo) {
		_, err := r.Blob(t.Context(), hash)
		wantIs(t, err, history.ErrNoContent)
		wantError(t, err, "64 MiB")
	})
}

func TestTreeOfBillionsOfPaths(t *testing.T) {
	testkit.SkipIfShort(t)
	repo := testkit.NewRepo(t)
	hash, mode := emptyBlob, "100644"
	for range 10 {
		var entries []byte
		for i := range 10 {
			entries = fmt.Appendf(entries, "%s %0200d\x00%s", mode, i, hash[:])
		}
		hash, mode = store(t, repo.Dir, pack.Object{Type: plumbing.TreeObject, Data: entries}), "40000"
	}
	_, err := open(t, repo.Dir).Changes(t.Context(), &history.Commit{Tree: hash})
	wantIs(t, err, history.ErrNoContent)
}
