package gitrepo

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
)

func open(t testing.TB, dir string) *Repo {
	t.Helper()
	r := must(Open(dir))(t)
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

// must turns a call's error into the end of the test: must(f())(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		if err != nil {
			t.Helper() // too slow to call in a benchmark's loop
			t.Fatal(err)
		}
		return value
	}
}

func revParse(t testing.TB, dir, revision string) history.Hash {
	t.Helper()
	hash, ok := history.ParseHash(testkit.Git(t, dir, "rev-parse", "--verify", "--quiet", revision))
	if !ok {
		t.Fatalf("git does not know %s", revision)
	}
	return hash
}

func gitWithInput(t testing.TB, dir, input string, args ...string) string {
	t.Helper()
	cmd := testkit.GitCommand(dir, args...)
	cmd.Stdin = strings.NewReader(input)
	return string(must(cmd.Output())(t))
}

// sample has a merge, a tag, and files that are alike enough for a pack to hold deltas.
func sample(t testing.TB) *testkit.Repo {
	repo := testkit.NewRepo(t)
	text := ""
	for i := range 8 {
		for line := range 20 {
			text += fmt.Sprintf("line %d of part %d\n", line, i)
		}
		repo.Commit(fmt.Sprintf("Change %d\n\nWith a body.", i),
			testkit.Write("src/deep/notes.txt", text), testkit.Write(fmt.Sprintf("src/%d.txt", i), text[:20*i]))
	}
	repo.Tag("v1")
	repo.Branch("side", repo.Tip())
	repo.Commit("Side")
	repo.Switch("main")
	repo.Commit("Remove", testkit.Remove("src/3.txt"), testkit.Chmod("src/4.txt", 0o100755))
	repo.Merge("side", "Merge side")
	return repo
}

// walk returns the commits that HEAD contains.
func walk(t testing.TB, r *Repo) (commits []*history.Commit, err error) {
	head, err := r.Lookup(t.Context(), "HEAD")
	seen := map[history.Hash]bool{}
	for queue := []history.Hash{head.Hash}; err == nil && len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			var c *history.Commit
			c, err = r.Commit(t.Context(), queue[0])
			if err == nil {
				commits, queue = append(commits, c), append(queue, c.Parents...)
			}
		}
	}
	return commits, err
}

// agreeWithGit compares every commit of HEAD, its changes and their contents with git's.
func agreeWithGit(t testing.TB, r *Repo, dir string) {
	t.Helper()
	commits := must(walk(t, r))(t)
	sameCommits(t, dir, commits)
	sameOutlines(t, r, commits)
	sameBlobs(t, r, dir, sameChanges(t, r, dir, commits))
}

func sameOutlines(t testing.TB, r *Repo, commits []*history.Commit) {
	t.Helper()
	for _, c := range commits {
		outline := must(r.Outline(t.Context(), c.Hash))(t)
		if !slices.Equal(outline.Parents, c.Parents) || !outline.Time.Equal(c.Time) {
			t.Fatalf("the outline of %s is %v, want %v and %v", c.Hash, outline, c.Parents, c.Time)
		}
	}
}

func sameText(t testing.TB, what, want, got, separator string) {
	t.Helper()
	if want != got {
		t.Fatalf("%s (-git +ours):\n%.4000s", what, cmp.Diff(strings.Split(want, separator), strings.Split(got, separator)))
	}
}

func sameCommits(t testing.TB, dir string, commits []*history.Commit) {
	t.Helper()
	var got []string
	for _, c := range commits {
		got = append(got, fmt.Sprintf("%s %s %s %d %s %s", c.Hash, c.Tree, c.Parents, c.Time.Unix(), c.CommitterEmail, c.Message))
	}
	log := testkit.Git(t, dir, "--no-replace-objects", "log", "-z", "--format=%H %T [%P] %ct %ce %B")
	want := strings.Split(strings.TrimSuffix(strings.ToValidUTF8(log, "\uFFFD"), "\x00"), "\x00")
	slices.Sort(got)
	slices.Sort(want)
	sameText(t, "commits", strings.Join(want, "\x00"), strings.Join(got, "\x00"), "\x00")
}

// sameChanges returns the blobs that the commits add.
func sameChanges(t testing.TB, r *Repo, dir string, commits []*history.Commit) (blobs []history.Hash) {
	t.Helper()
	var input, got strings.Builder
	for _, c := range commits {
		fmt.Fprintln(&input, strings.Trim(fmt.Sprint(append([]history.Hash{c.Hash}, c.Parents[:min(1, len(c.Parents))]...)), "[]"))
		fmt.Fprintf(&got, "%s\x00", c.Hash)
		for _, change := range must(r.Changes(t.Context(), c))(t) {
			fmt.Fprintf(&got, ":%06o %06o %s %s %s\x00%s\x00", change.Old.Mode, change.New.Mode, change.Old.Hash, change.New.Hash, status(change), change.Path)
			if change.New.IsRegular() {
				blobs = append(blobs, change.New.Hash)
			}
		}
	}
	want := gitWithInput(t, dir, input.String(), "--no-replace-objects", "diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--no-renames")
	sameText(t, "changes", want, got.String(), "\x00")
	return blobs
}

func status(c history.Change) string {
	switch {
	case !c.Old.Exists():
		return "A"
	case !c.New.Exists():
		return "D"
	case c.Old.Mode&modeType != c.New.Mode&modeType:
		return "T"
	}
	return "M"
}

func sameBlobs(t testing.TB, r *Repo, dir string, blobs []history.Hash) {
	t.Helper()
	var input, got strings.Builder
	for _, hash := range blobs {
		data := must(r.Blob(t.Context(), hash))(t)
		fmt.Fprintln(&input, hash)
		fmt.Fprintf(&got, "%s blob %d\n%s\n", hash, len(data), data)
	}
	sameText(t, "contents", gitWithInput(t, dir, input.String(), "cat-file", "--batch"), got.String(), "\n")
}
