package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/usage"
)

// readAll opens a repository, and writes down all that it says of HEAD's history.
func readAll(t testing.TB, dir string) (string, error) {
	r, err := Open(dir)
	if err != nil {
		return "", err
	}
	defer r.Close()
	return transcript(t, r)
}

func transcript(t testing.TB, r *Repo) (string, error) {
	commits, err := walk(t, r)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, c := range commits {
		matches, findErr := r.Find(t.Context(), []string{c.Hash.Short()})
		changes, err := r.Changes(t.Context(), c)
		if err := errors.Join(findErr, err); err != nil {
			return "", err
		}
		fmt.Fprintln(&text, c, matches, changes)
		for _, change := range changes {
			if change.New.Exists() {
				data, err := r.Blob(t.Context(), change.New.Hash)
				if err != nil {
					return "", err
				}
				text.Write(data)
			}
		}
	}
	return text.String(), nil
}

func loosePath(dir string, hash history.Hash) string {
	return filepath.Join(dir, "objects", hash.String()[:2], hash.String()[2:])
}

func TestDamageNeverGivesAWrongAnswer(t *testing.T) {
	testkit.SkipIfShort(t)
	repo := sample(t)
	packed := repo.Clone("--bare")
	want := must(readAll(t, repo.Dir))(t)
	for path, dir := range map[string]string{
		onlyPack(t, packed) + ".pack": packed, onlyPack(t, packed) + ".idx": packed, loosePath(repo.Dir, repo.Tip()): repo.Dir,
	} {
		sound, noticed := must(os.ReadFile(path))(t), 0
		for at := 0; at < len(sound); at += 1 + len(sound)/150 {
			flipped := bytes.Clone(sound)
			flipped[at] ^= 1 << (at % 8)
			for _, data := range [][]byte{flipped, sound[:at]} {
				overwrite(t, path, data)
				switch got, err := readAll(t, dir); {
				case err == nil && got != want:
					t.Fatalf("%s, byte %d: a wrong answer", path, at)
				case err != nil && !errors.Is(err, history.ErrNoContent):
					wantError(t, err, "git fsck")
					noticed++
				}
			}
		}
		if overwrite(t, path, sound); noticed < 100 {
			t.Errorf("%s: only %d faults were noticed", path, noticed)
		}
	}
}

func TestDamagedIndexIsNotAnUnknownCommit(t *testing.T) {
	repo := sample(t)
	dir, side := repo.Clone("--bare"), revParse(t, repo.Dir, "side")
	path := onlyPack(t, dir) + ".idx"
	data := must(os.ReadFile(path))(t)
	data[bytes.Index(data, side[:])+2]++
	overwrite(t, path, data)
	_, err := open(t, dir).Find(t.Context(), []string{side.Short()})
	wantError(t, err, filepath.Base(path), "checksum")
	_, err = open(t, dir).Lookup(t.Context(), side.Short())
	wantError(t, err, filepath.Base(path), "checksum")
}

func TestPackShrinksWhileOpen(t *testing.T) {
	dir := sample(t).Clone("--bare")
	r := open(t, dir)
	overwrite(t, onlyPack(t, dir)+".pack", nil)
	_, err := transcript(t, r)
	wantError(t, err, ".pack", "is damaged")
}

func TestSoundCopyServesForADamagedOne(t *testing.T) {
	repo := sample(t)
	want := must(readAll(t, repo.Dir))(t)
	repo.Git("repack", "-aq")
	path := onlyPack(t, repo.Dir) + ".pack"
	data := must(os.ReadFile(path))(t)
	clear(data[12 : len(data)-hashSize])
	overwrite(t, path, data)
	if must(readAll(t, repo.Dir))(t) != want {
		t.Error("a wrong answer")
	}
}

func TestMissingParentIsAFailure(t *testing.T) {
	repo := sample(t)
	parent := revParse(t, repo.Dir, "main~3")
	check(t, os.Remove(loosePath(repo.Dir, parent)))
	_, err := walk(t, open(t, repo.Dir))
	wantError(t, err, parent.String(), "is missing", "git fsck")
	if usage.Is(err) || errors.Is(err, history.ErrShallow) || errors.Is(err, history.ErrNoContent) {
		t.Errorf("%v passes for an answer", err)
	}
}

func TestDamagedRefs(t *testing.T) {
	for _, c := range []struct{ file, text, word string }{
		{"refs/heads/main", "", "holds no hash"},
		{"refs/heads/main", "ref: refs/heads/main\n", "back to itself"},
		{"packed-refs", "nonsense\n", "not a hash and a name"},
		{"packed-refs", strings.Repeat("1", 40) + " refs/heads/ma", "cut short"},
	} {
		repo := testkit.NewRepo(t)
		overwrite(t, filepath.Join(repo.Dir, c.file), []byte(c.text))
		_, err := open(t, repo.Dir).Lookup(t.Context(), "HEAD")
		wantError(t, err, filepath.Base(c.file), c.word)
	}
}

func TestRepackAfterOpen(t *testing.T) {
	repo := sample(t)
	loose := open(t, repo.Dir)
	run(t, repo.Dir, "gc -q --prune=now")
	packed := open(t, repo.Dir)
	agreeWithGit(t, loose, repo.Dir)
	repo.Commit("Later")
	run(t, repo.Dir, "repack -adfq; pack-refs --all")
	if match := must(packed.Find(t.Context(), []string{repo.Tip().Short()}))(t); match[0].Hash != repo.Tip() {
		t.Errorf("got %v", match)
	}
	agreeWithGit(t, packed, repo.Dir)
}

func TestRepackDuringReads(t *testing.T) {
	testkit.SkipIfShort(t)
	repo := sample(t)
	want := must(readAll(t, repo.Dir))(t)
	done := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < 8 && err == nil; i++ { // each level gives the pack a new name
			err = testkit.GitCommand(repo.Dir, "-c", fmt.Sprint("pack.compression=", i%2), "repack", "-adFq").Run()
			err = errors.Join(err, testkit.GitCommand(repo.Dir, "pack-refs", "--all").Run())
		}
		done <- err
	}()
	for len(done) == 0 {
		if got, err := readAll(t, repo.Dir); got != want {
			t.Errorf("a wrong answer, or %v", err)
			break
		}
	}
	check(t, <-done)
}

func TestCancellation(t *testing.T) {
	repo := sample(t)
	r := open(t, repo.Dir)
	tip := must(r.Commit(t.Context(), repo.Tip()))(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	failure := func(_ any, err error) error { return err }
	for _, err := range []error{
		failure(r.Lookup(ctx, "HEAD")), failure(r.Lookup(ctx, "absent")), failure(r.RefNames(ctx)),
		failure(r.Tags(ctx, func(string) bool { return true })), failure(r.Find(ctx, []string{"1234567"})),
		failure(r.Commit(ctx, tip.Hash)), failure(r.Changes(ctx, tip)), failure(r.Blob(ctx, tip.Tree)),
		failure(r.Files(ctx, []history.FileRef{{Commit: tip.Hash, Path: "src"}})), failure(r.PullRequest(ctx, 1)),
	} {
		wantIs(t, err, context.Canceled)
	}
}
