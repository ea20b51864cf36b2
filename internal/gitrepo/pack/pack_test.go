package pack

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
)

// must ends the test if a call fails: must(f())(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	if err != nil {
		t.Helper() // too slow to call in a benchmark's loop
		t.Fatal(err)
	}
}

func open(t testing.TB, gitDir string) *Set {
	s := must(Open([]string{filepath.Join(gitDir, "objects", "pack")}))(t)
	t.Cleanup(s.Close)
	return s
}

// sample has one pack, with files that are alike enough to be stored as deltas.
func sample(t testing.TB) *testkit.Repo {
	repo := testkit.NewRepo(t)
	for i := range 8 {
		repo.Commit(fmt.Sprint("Change ", i), testkit.Write("src/notes.txt", strings.Repeat("a line of text\n", 20+i)))
	}
	repo.Git("repack", "-adq")
	return repo
}

// fastImport runs git fast-import, which writes a pack at each checkpoint.
func fastImport(t *testing.T, repo *testkit.Repo, script []byte) {
	cmd := testkit.GitCommand(repo.Dir, "-c", "fastimport.unpackLimit=0", "-c", "core.fsync=none", "fast-import", "--quiet")
	cmd.Stdin = bytes.NewReader(script)
	check(t, cmd.Run())
}

func commitOf(script, content []byte) []byte {
	return fmt.Appendf(script, "commit refs/heads/main\ncommitter D <d@example.com> 1 +0000\ndata 0\nM 644 inline file\ndata %d\n%s\n", len(content), content)
}

func wantBlobs(t *testing.T, s *Set, blobs [][]byte) {
	t.Helper()
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(blobs)) {
		if o := must(s.Read(history.HashObject("blob", blobs[i])))(t); !bytes.Equal(o.Data, blobs[i]) {
			t.Fatalf("version %d differs", i)
		}
	}
}

func TestMorePacksThanOpenFiles(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t)
	var script []byte
	var blobs [][]byte
	for i := range maxOpenFiles + 10 {
		blobs = append(blobs, fmt.Append(nil, "version ", i))
		script = append(commitOf(script, blobs[i]), "checkpoint\n"...)
	}
	fastImport(t, repo, script)
	s, unread := open(t, repo.Dir), open(t, repo.Dir)
	wantBlobs(t, s, blobs)
	handles := 0
	for _, p := range s.packs {
		for _, f := range []*file{p.packFile, p.indexFile} {
			if f.handle != nil {
				handles++
			}
		}
	}
	if len(s.packs) != len(blobs) || handles > maxOpenFiles {
		t.Errorf("%d packs have %d open files", len(s.packs), handles)
	}
	repo.Git("repack", "-adq") // deletes packs whose files are closed
	wantBlobs(t, unread, blobs)
}

func TestChainsOfDeltasInALargeFile(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	var content, script []byte
	for len(content) < largeObject*5/4 {
		content = fmt.Appendln(content, "line", random.IntN(1e6))
	}
	var blobs [][]byte
	for range 20 {
		content = bytes.Clone(content)
		for range []int{1, 1, 3, 10, 1000}[random.IntN(5)] { // so many edits make a version flat
			at := random.IntN(len(content) - 20)
			content = slices.Replace(content, at, at+random.IntN(20), fmt.Append(nil, random.Uint32())...)
		}
		blobs, script = append(blobs, content), commitOf(script, content)
	}
	repo := testkit.NewRepo(t)
	fastImport(t, repo, script)
	wantBlobs(t, open(t, repo.Dir), blobs)
	for _, blob := range blobs { // with nothing cached
		wantBlobs(t, open(t, repo.Dir), [][]byte{blob})
	}
}

// Only large indexes get spot checks, so this calls them directly.
func TestSpotCheckNoticesALostRow(t *testing.T) {
	p := open(t, sample(t).Dir).packs[0]
	intact := must(os.ReadFile(p.indexFile.path))(t)
	for position := range p.index.count() {
		p.index = must(openIndex(bytes.NewReader(intact), int64(len(intact))))(t)
		name := must(p.index.name(position))(t)
		prefix, _ := ParsePrefix(name.Short())
		if !p.spotCheck(prefix) || !p.spotCheck(Prefix{prefix.Last, prefix.Last}) {
			t.Fatalf("an intact index fails near %s", name)
		}
		for _, damage := range []func(){
			func() { p.index.fanout[name[0]] = position + 1 },
			func() { p.index.fanout[int(name[0])+1] = position },
			func() { p.index.file = bytes.NewReader(bytes.Replace(intact, name[:4], []byte{0, 0, 0, 0}, 1)) },
			func() { p.index.file = bytes.NewReader(bytes.Replace(intact, name[:4], []byte{255, 255, 255, 255}, 1)) },
		} {
			p.index = must(openIndex(bytes.NewReader(intact), int64(len(intact))))(t)
			damage()
			if found, _ := p.index.appendMatches(nil, prefix); len(found) == 0 && p.spotCheck(prefix) {
				t.Fatalf("%s is lost unnoticed", name)
			}
		}
	}
}

func TestDeltaLoop(t *testing.T) {
	repo := sample(t)
	tip, p := repo.Tip(), open(t, repo.Dir).packs[0]
	offset := must(p.index.find(tip))(t)
	check(t, os.Chmod(p.packFile.path, 0o644))
	for _, entry := range [][]byte{
		append([]byte{byte(plumbing.REFDeltaObject) << 4}, tip[:]...),
		{byte(plumbing.OFSDeltaObject) << 4, 0},
	} {
		data := must(os.ReadFile(p.packFile.path))(t)
		copy(data[offset:], entry)
		check(t, os.WriteFile(p.packFile.path, data, 0o644))
		_, readErr := open(t, repo.Dir).Read(tip)
		_, typeErr := open(t, repo.Dir).Type(tip)
		for _, err := range []error{readErr, typeErr} {
			if text := fmt.Sprint(err); !strings.Contains(text, tip.String()) || !strings.Contains(text, "loop") {
				t.Errorf("got %v", err)
			}
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	c, o := NewCache[int](100_000), Object{Data: make([]byte, 1000)}
	for i := range 1000 {
		c.Put(i, o)
		if _, ok := c.Get(0); !ok {
			t.Fatalf("the object in constant use was dropped at %d", i)
		}
	}
	if held := len(c.young) + len(c.old); held > 100 {
		t.Errorf("holds %d objects", held)
	}
}

func FuzzIndex(f *testing.F) {
	repo := sample(f)
	packPath := open(f, repo.Dir).packs[0].packFile.path
	for _, version := range []string{"1", "2", "2,100"} {
		path := filepath.Join(repo.Dir, version+".idx")
		repo.Git("index-pack", "--index-version="+version, "-o", path, packPath)
		f.Add(must(os.ReadFile(path))(f), repo.Tip().Short())
	}
	f.Fuzz(func(t *testing.T, data []byte, digits string) {
		x, err := openIndex(bytes.NewReader(data), int64(len(data)))
		prefix, ok := ParsePrefix(digits)
		if err != nil || !ok {
			return
		}
		x.noteCommit(int64(len(digits)) << 6)
		hashes, _ := x.appendMatches(nil, prefix)
		for _, hash := range hashes {
			if !bytes.Contains(data, hash[:]) || !strings.HasPrefix(hash.String(), strings.ToLower(digits)) {
				t.Errorf("%s finds %s", digits, hash)
			}
			_, _ = x.find(hash) // it must only return
		}
	})
}

func FuzzPack(f *testing.F) {
	p := open(f, sample(f).Dir).packs[0]
	data := must(io.ReadAll(p.body))(f)
	for position := int64(0); position < p.index.count(); position += 4 {
		f.Add(data, must(p.index.offset(position))(f))
	}
	f.Fuzz(func(t *testing.T, data []byte, offset int64) {
		p.body, p.small, p.large = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), NewCache[location](1<<20), NewCache[location](1<<20)
		kind, typeErr := p.typeAt(offset)
		start, _ := p.commitStartAt(offset)
		start = bytes.Clone(start)
		o, err := p.objectAt(offset)
		if err != nil {
			return
		}
		if typeErr != nil || kind != o.Type || len(o.Data) > MaxObjectSize {
			t.Errorf("a %s of %d bytes is said to be a %s (%v)", o.Type, len(o.Data), kind, typeErr)
		}
		if !bytes.HasPrefix(o.Data, start[:min(len(start), len(o.Data))]) {
			t.Errorf("%q is said to start with %q", o.Data, start)
		}
	})
}

// go-git is the oracle. It also refuses an empty base and a very short delta, which git accepts.
func FuzzDelta(f *testing.F) {
	f.Add([]byte("one two three"), packfile.DiffDelta([]byte("one two three"), []byte("one three")))
	f.Add([]byte("abcdef"), []byte{6, 5, 0x91, 2, 3, 2, 'x', 'y'})
	f.Fuzz(func(t *testing.T, base, delta []byte) {
		got, err := newRope(base).apply(delta)
		if errors.Is(err, ErrTooLarge) || len(base) == 0 || len(delta) < 4 {
			return
		}
		want, wantErr := packfile.PatchDelta(base, delta)
		if err == nil && (wantErr != nil || !bytes.Equal(got.bytes(), want)) {
			t.Errorf("got %q, want %q (%v)", got.bytes(), want, wantErr)
		}
		if err != nil && wantErr == nil && len(want) > 0 {
			t.Errorf("got %v, want %q", err, want)
		}
	})
}

var realClone = flag.String("clone", "", "a full clone for the benchmark")

// BenchmarkPackEntries inflates the newest commits and their root trees.
func BenchmarkPackEntries(b *testing.B) {
	dir := *realClone
	if dir == "" {
		dir = sample(b).Dir
	}
	p := open(b, testkit.Git(b, dir, "rev-parse", "--absolute-git-dir")).packs[0]
	var offsets []int64
	for name := range strings.FieldsSeq(testkit.Git(b, dir, "log", "--first-parent", "-2000", "--format=%H %T")) {
		hash, _ := history.ParseHash(name)
		if offset, err := p.index.find(hash); err == nil {
			offsets = append(offsets, offset)
		}
	}
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			for _, offset := range offsets {
				must(p.entries.data(must(p.entries.header(p.body, offset))(b), nil))(b)
			}
		}
	})
	b.Run("go-git", func(b *testing.B) {
		scanner := packfile.NewScanner(p.body)
		for b.Loop() {
			for _, offset := range offsets {
				header := must(scanner.SeekObjectHeader(offset))(b)
				_, _, err := scanner.NextObject(bytes.NewBuffer(make([]byte, 0, header.Length)))
				check(b, err)
			}
		}
	})
}
