package gitrepo

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/usage"
)

// Each shape is what some git commands make of a fresh clone.
var shapes = map[string]string{
	"plain":            "",
	"detached HEAD":    "checkout -q --detach HEAD~2",
	"sparse checkout":  "sparse-checkout set src/deep",
	"partial clone":    "config core.repositoryformatversion 1; config extensions.partialClone origin",
	"relative links":   "config core.repositoryformatversion 1; config extensions.relativeWorktrees true; !",
	"gh pr checkout":   "config branch.main.merge refs/pull/7/head",
	"negative refspec": "config --add remote.origin.fetch ^refs/heads/wip/*",
	"included config":  "config includeIf.gitdir:/some/where/.path /absent.config",
	"packed refs":      "pack-refs --all",
	"linked HEAD":      "-c core.preferSymlinkRefs=true symbolic-ref HEAD refs/heads/main",
	"deltas by hash":   "-c repack.useDeltaBaseOffset=false repack -adfq",
	"index version 1":  "commit -q --allow-empty -m New; -c pack.indexVersion=1 repack -adq",
	"multi-pack index": "commit -q --allow-empty -m New; repack -dq; multi-pack-index write; commit-graph write",
	"loose-*.pack":     "commit -q --allow-empty -m New; maintenance run --task=loose-objects; prune-packed",
	"cruft pack":       "commit -q --allow-empty -m Lost; reset -q HEAD~; reflog expire --expire=now --all; gc -q --cruft",
	"replace ref":      "replace --graft HEAD~2",
}

func TestShapes(t *testing.T) {
	testkit.SkipIfShort(t)
	repo := sample(t)
	for name, script := range shapes {
		t.Run(name, func(t *testing.T) {
			dir := repo.Clone()
			t.Parallel()
			script, tooNewForGit := strings.CutSuffix(script, "; !")
			run(t, dir, script)
			oracle := dir
			if tooNewForGit {
				oracle = repo.Dir
			}
			r := open(t, filepath.Join(dir, "src", "deep"))
			agreeWithGit(t, r, oracle)
			wantRoot(t, r, dir)
			if r.Shallow() || r.OriginURL() != "file://"+repo.Dir {
				t.Errorf("Shallow = %v, OriginURL = %q", r.Shallow(), r.OriginURL())
			}
		})
	}
}

// run runs git commands that are parted by semicolons.
func run(t testing.TB, dir, script string) {
	t.Helper()
	for command := range strings.SplitSeq(script, ";") {
		if args := strings.Fields(command); len(args) > 0 {
			testkit.Git(t, dir, args...)
		}
	}
}

func wantRoot(t *testing.T, r *Repo, want string) {
	t.Helper()
	if want != "" {
		want = must(filepath.EvalSymlinks(want))(t)
	}
	if r.Root() != want {
		t.Errorf("Root = %q, want %q", r.Root(), want)
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got the error %v, want one with %q", err, word)
		}
	}
}

func wantIs(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got the error %v, want %v", err, target)
	}
}

func check(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// overwrite also replaces the files that git makes read-only.
func overwrite(t testing.TB, path string, data []byte) {
	t.Helper()
	_ = os.Chmod(path, 0o644)
	check(t, os.WriteFile(path, data, 0o644))
}

// onlyPack returns the path of a git directory's one pack, without an extension.
func onlyPack(t testing.TB, gitDir string) string {
	t.Helper()
	packs := must(filepath.Glob(filepath.Join(gitDir, "objects", "pack", "*.pack")))(t)
	if len(packs) != 1 {
		t.Fatalf("packs: %v", packs)
	}
	return strings.TrimSuffix(packs[0], ".pack")
}

func TestBare(t *testing.T) {
	repo := sample(t)
	agreeWithGit(t, open(t, filepath.Join(repo.Dir, "refs", "heads")), repo.Dir)
	check(t, os.Remove(filepath.Join(repo.Dir, "config")))
	r := open(t, repo.Dir)
	agreeWithGit(t, r, repo.Dir)
	wantRoot(t, r, "")
	if r.OriginURL() != "" {
		t.Errorf("OriginURL = %q", r.OriginURL())
	}
}

func TestWaysIn(t *testing.T) {
	repo, elsewhere := sample(t), t.TempDir()
	dir := repo.Clone()
	testkit.Git(t, dir, "worktree", "add", "-q", filepath.Join(elsewhere, "linked"), "HEAD~2")
	repo.Git("worktree", "add", "-q", filepath.Join(elsewhere, "of-bare"), "side")
	testkit.Git(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", "-b", "side", repo.Dir, "lib/sub")
	testkit.Git(t, dir, "commit", "-q", "-m", "Add a submodule")
	check(t, os.Symlink(filepath.Join(dir, "src", "deep"), filepath.Join(elsewhere, "link")))
	check(t, os.Mkdir(filepath.Join(dir, "src", ".git"), 0o755)) // no repository, so passed over
	t.Chdir(elsewhere)
	for from, root := range map[string]string{
		"linked/src":                   elsewhere + "/linked",
		"of-bare":                      elsewhere + "/of-bare",
		"link":                         dir,
		"link/..":                      dir,
		dir + "/.git/objects":          dir,
		dir + "/lib/sub/src":           dir + "/lib/sub",
		dir + "/.git/modules/lib/sub/": dir + "/lib/sub",
	} {
		r := open(t, from)
		agreeWithGit(t, r, root)
		wantRoot(t, r, root)
	}
}

func TestAlternates(t *testing.T) {
	repo, parent := sample(t), t.TempDir()
	run(t, parent, "clone -q --shared "+repo.Dir+" first; -C first commit -q --allow-empty -m New; -C first repack -dlq; clone -q --shared first second")
	second := filepath.Join(parent, "second")
	agreeWithGit(t, open(t, second), second)

	alternates := filepath.Join(second, ".git", "objects", "info", "alternates")
	overwrite(t, alternates, []byte("# a loop, and a quoted relative path\n.\n\"../../../f\\151rst/.git/objects\"\n"))
	agreeWithGit(t, open(t, second), filepath.Join(parent, "first"))

	check(t, os.RemoveAll(filepath.Join(parent, "first")))
	_, err := open(t, second).Lookup(t.Context(), "HEAD")
	wantError(t, err, "borrows objects from", "first/.git/objects")
}

func TestOddPacks(t *testing.T) {
	dir := sample(t).Clone("--bare")
	stem := onlyPack(t, dir)
	small := must(os.Stat(stem + ".idx"))(t).Size()
	check(t, os.Remove(stem+".idx"))
	testkit.Git(t, dir, "index-pack", "--index-version=2,100", stem+".pack") // 64-bit offsets from byte 100 on
	if must(os.Stat(stem+".idx"))(t).Size() <= small {
		t.Fatal("git wrote no 64-bit offsets")
	}
	overwrite(t, filepath.Join(dir, "objects", "pack", "pack-unindexed.pack"), []byte("PACK"))
	overwrite(t, filepath.Join(dir, "objects", "pack", "pack-orphan.idx"), must(os.ReadFile(stem+".idx"))(t))
	agreeWithGit(t, open(t, dir), dir)
}

func TestShallow(t *testing.T) {
	repo := sample(t)
	dir := repo.Clone("--depth=1")
	r := open(t, dir)
	tip := must(r.Commit(t.Context(), repo.Tip()))(t)
	if !r.Shallow() || len(tip.Parents) != 2 {
		t.Fatalf("Shallow = %v, Parents = %v", r.Shallow(), tip.Parents)
	}
	_, err := r.Commit(t.Context(), tip.Parents[0])
	wantIs(t, err, history.ErrShallow)
	_, err = r.Changes(t.Context(), tip)
	wantIs(t, err, history.ErrShallow)

	run(t, dir, "fetch -q --depth=1 origin side")
	must(open(t, dir).Commit(t.Context(), tip.Parents[1]))(t)
}

func TestPartialClones(t *testing.T) {
	repo := sample(t)
	r := open(t, repo.Clone("--bare", "--filter=blob:none"))
	blobs := sameChanges(t, r, repo.Dir, must(walk(t, r))(t))
	_, err := r.Blob(t.Context(), blobs[0])
	wantIs(t, err, history.ErrNoContent)

	r = open(t, repo.Clone("--bare", "--filter=tree:0"))
	commits := must(walk(t, r))(t)
	sameCommits(t, repo.Dir, commits)
	_, err = r.Changes(t.Context(), commits[0])
	wantIs(t, err, history.ErrNoContent)
	_, err = r.Files(t.Context(), []history.FileRef{{Commit: repo.Tip(), Path: "src"}})
	wantIs(t, err, history.ErrNoContent)
}

func TestUnsupportedFormats(t *testing.T) {
	for word, script := range map[string]string{
		"SHA-256":    "init -q --object-format=sha256",
		"reftable":   "init -q; config core.repositoryformatversion 1; config extensions.refStorage reftable",
		"teleport":   "init -q; config core.repositoryformatversion 1; config extensions.teleport true",
		"version \"": "init -q; config core.repositoryformatversion 2",
	} {
		dir := t.TempDir()
		run(t, dir, script)
		_, err := Open(dir)
		wantIs(t, err, ErrUnsupported)
		wantError(t, err, word, "--source github")
	}
}

func TestNoRepository(t *testing.T) {
	for _, dir := range []string{t.TempDir(), filepath.Join(testkit.NewRepo(t).Dir, "mistyped")} {
		_, err := Open(dir)
		wantIs(t, err, ErrNoRepository)
		if wantError(t, err, filepath.Base(dir), "--repo"); !usage.Is(err) {
			t.Errorf("%v is no usage error", err)
		}
	}
}

// The search must not go on to the repository above, whose history is another.
func TestBrokenGitFile(t *testing.T) {
	dir := filepath.Join(sample(t).Clone(), "src")
	for text, word := range map[string]string{"gitdir: ../gone\n": "../gone", "nonsense": "gitdir: "} {
		overwrite(t, filepath.Join(dir, ".git"), []byte(text))
		_, err := Open(dir)
		wantError(t, err, word, "--source github")
	}
}

func TestOriginURL(t *testing.T) {
	repo := testkit.NewRepo(t)
	for url, want := range map[string]string{
		"https://x-access-token:secret@example.com/o/n": "https://example.com/o/n",
		"https://secret@example.com/o/n.git":            "https://example.com/o/n.git",
		"https://dev:se/c@r?et@example.com:8443/o/n":    "https://example.com:8443/o/n",
		"https://example.com/o/n?token=secret":          "https://example.com/o/n",
		"ssh://dev:secret@example.com/o/n":              "ssh://example.com/o/n",
		"ssh://git@example.com:22/o/n":                  "ssh://git@example.com:22/o/n",
		"git@example.com:o/n.git":                       "git@example.com:o/n.git",
		"file:///srv/a@b #1":                            "file:///srv/a@b #1",
	} {
		repo.Git("config", "remote.origin.url", url)
		if got := open(t, repo.Dir).OriginURL(); got != want {
			t.Errorf("%s: got %s", url, got)
		}
	}
}

func TestConfigThatGoGitRefuses(t *testing.T) {
	repo := testkit.NewRepo(t)
	overwrite(t, filepath.Join(repo.Dir, "config"), []byte("\uFEFF[Core]\r\n\tbare\r\n[branch.main]\n\tremote = origin\n"+
		"[user]\n\tname = J\xf6rg\n[remote \"origin\"] # comment\n\tURL = git@example.com:o/n ; comment\n\turl = second\n"))
	if got := open(t, repo.Dir).OriginURL(); got != "git@example.com:o/n" {
		t.Errorf("OriginURL = %q", got)
	}
}
