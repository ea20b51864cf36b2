package remote_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func writeMany(count int) (options []testkit.Option) {
	for i := range count {
		options = append(options, testkit.Write(fmt.Sprintf("many/%d", i), "same"))
	}
	return options
}

func TestChangesAgreeWithGit(t *testing.T) {
	repo := testkit.NewRepo(t)
	root := repo.Commit("Root", testkit.Write("a/b/c/d.go", "d"), testkit.Write("a.txt", "a"), testkit.Write("run", "r"), testkit.Write("é \"x\"\n", "e"))
	commits := []history.Hash{
		root,
		repo.Commit("Mode only", testkit.Chmod("run", 0o100755)),
		repo.Commit("Rename", testkit.Remove("a/b/c/d.go"), testkit.Write("z/d.go", "d")),
		repo.Commit("Rename back", testkit.Remove("z/d.go"), testkit.Write("a/d.go", "d")),
		repo.Commit("A file becomes a folder", testkit.Remove("run"), testkit.Write("run/main", "m"), testkit.Write("run-fast", "f")),
		repo.Commit("A link and a submodule", testkit.Chmod("a.txt", 0o120000), testkit.Chmod("vendor", 0o160000)),
		repo.Commit("Nothing", testkit.Empty()),
		repo.Commit("A name in Latin-1", testkit.Write("caf\xe9", "c")),
		repo.Commit("More than a page", writeMany(301)...),
	}
	repo.Branch("topic", root)
	repo.Commit("On a branch")
	repo.Switch("main")
	commits = append(commits, repo.Merge("topic", "Merge"))
	source := historyOf(apitest.Serve(t, repo, fakegithub.Options{}))

	for _, hash := range commits {
		c := apitest.Must(source.Commit(t.Context(), hash))(t)
		var raw strings.Builder
		for _, change := range apitest.Must(source.Changes(t.Context(), c))(t) {
			fmt.Fprintf(&raw, ":%06o %06o %s %s\x00%s\x00", change.Old.Mode, change.New.Mode, change.Old.Hash, change.New.Hash, change.Path)
		}
		want := repo.Git("diff-tree", "-r", "-z", "--root", "--no-commit-id", "--diff-merges=first-parent", hash.String())
		want = strings.NewReplacer(" A\x00", "\x00", " D\x00", "\x00", " M\x00", "\x00", " T\x00", "\x00").Replace(want)
		if diff := cmp.Diff(want, raw.String()); diff != "" {
			t.Errorf("%s: %s", c.Subject(), diff)
		}
	}
}

func TestACutOffTreeIsNotTakenForWhole(t *testing.T) {
	repo := testkit.NewRepo(t)
	hash := repo.Commit("Many", writeMany(310)...)
	source := historyOf(apitest.Serve(t, repo, fakegithub.Options{MaxTreeEntries: 309}))
	c := apitest.Must(source.Commit(t.Context(), hash))(t)
	if _, err := source.Changes(t.Context(), c); !errors.Is(err, history.ErrNoContent) {
		t.Errorf("Changes: %v", err)
	}
}

func TestFilesAreBatched(t *testing.T) {
	repo := testkit.NewRepo(t)
	before := repo.Commit("Before")
	fileRefs, want := []history.FileRef{{Commit: before, Path: "ci/pin"}}, []history.File{{}}
	for i := range 64 {
		hash := repo.Commit("Bump", testkit.Write("ci/pin", fmt.Sprint(i%2)))
		fileRefs = append(fileRefs, history.FileRef{Commit: hash, Path: "ci/pin"})
	}
	even, odd := revParse(repo, "main~1:ci/pin"), revParse(repo, "main:ci/pin")
	want = append(want, slices.Repeat([]history.File{{Mode: 0o100644, Hash: even}, {Mode: 0o100644, Hash: odd}}, 32)...)
	fileRefs, want = append(fileRefs, history.FileRef{Commit: before, Path: "src"}), append(want, history.File{Mode: 0o40000, Hash: revParse(repo, "main:src")})
	f := apitest.Serve(t, repo, fakegithub.Options{})
	if diff := cmp.Diff(want, apitest.Must(historyOf(f).Files(t.Context(), fileRefs))(t)); diff != "" {
		t.Error(diff)
	}
	f.WantRequests("", 1)

	for _, fileRef := range []history.FileRef{{Commit: history.Hash{1}, Path: "src"}, {Commit: before, Path: "caf\xe9"}} {
		if _, err := historyOf(f).Files(t.Context(), []history.FileRef{fileRef}); !errors.Is(err, history.ErrNoContent) {
			t.Errorf("%v: %v", fileRef, err)
		}
	}
}

func TestBlobsAreExact(t *testing.T) {
	repo := testkit.NewRepo(t)
	binary := strings.Repeat("\x00\xff\r\n", 100)
	repo.Commit("Files", testkit.Write("binary", binary), testkit.Write("empty", ""), testkit.Write("altered", "as committed"), testkit.Write("text", "t"))
	object := func(path string) string {
		hash := revParse(repo, "main:"+path).String()
		return filepath.Join(repo.Dir, "objects", hash[:2], hash[2:])
	}
	if err := os.WriteFile(object("altered"), apitest.Must(os.ReadFile(object("text")))(t), 0o644); err != nil {
		t.Fatal(err)
	}
	f := apitest.Serve(t, repo, fakegithub.Options{})
	source := historyOf(f)
	for range 2 {
		for path, want := range map[string]string{"binary": binary, "empty": ""} {
			if got := apitest.Must(source.Blob(t.Context(), revParse(repo, "main:"+path)))(t); string(got) != want {
				t.Errorf("%s is %q", path, got)
			}
		}
	}
	f.WantRequests("", 2)
	apitest.Must(source.Files(t.Context(), []history.FileRef{{Commit: repo.Tip(), Path: "altered"}, {Commit: repo.Tip(), Path: "text"}}))(t)
	for _, hash := range []history.Hash{revParse(repo, "main:altered"), {1}} {
		if _, err := source.Blob(t.Context(), hash); !errors.Is(err, history.ErrNoContent) {
			t.Errorf("%s: %v", hash, err)
		}
	}
}

func TestAProofTakesFewRequests(t *testing.T) {
	repo := testkit.NewRepo(t)
	write := func(version string) (options []testkit.Option) {
		for i := range 10 {
			options = append(options, testkit.Write(fmt.Sprintf("a/b/c%d/d/file", i), fmt.Sprint("\uFEFFé\r\n", version, i)))
		}
		return append(options, testkit.Write("latin1", "caf\xe9"+version))
	}
	repo.Commit("Before", write("old")...)
	repo.Commit("After", write("new")...)
	f := apitest.Serve(t, repo, fakegithub.Options{})
	source := historyOf(f)
	head := apitest.Must(source.Commit(t.Context(), repo.Tip()))(t)
	for _, change := range apitest.Must(source.Changes(t.Context(), head))(t) {
		for _, hash := range []history.Hash{change.Old.Hash, change.New.Hash} {
			if got, want := apitest.Must(source.Blob(t.Context(), hash))(t), repo.Git("cat-file", "blob", hash.String()); string(got) != want {
				t.Errorf("%s is %q, want %q", change.Path, got, want)
			}
		}
	}
	f.WantRequests("POST /graphql", 7) // commits, five levels of trees, texts
	f.WantRequests("GET *", 2)         // the two that are not UTF-8
}
