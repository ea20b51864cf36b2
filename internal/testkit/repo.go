package testkit

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
)

// Epoch is the date of a Repo's first commit.
var Epoch = time.Date(2025, 6, 2, 12, 0, 0, 0, time.UTC)

// Repo builds a bare repository. It writes loose objects itself, since a git process for each
// commit would make property tests slow. Hashes are the same on every run.
type Repo struct {
	Dir string
	// Clock is the date of the next commit. Each commit moves it on by an hour.
	Clock time.Time

	t       testing.TB
	branch  string
	tips    map[string]history.Hash
	trees   map[history.Hash]tree
	parents map[history.Hash][]history.Hash
	written map[history.Hash]bool
	oracle  struct {
		sync.Mutex
		parents map[history.Hash][]history.Hash // as git last listed them
	}
}

const config = `[core]
	repositoryformatversion = 0
	bare = true
[uploadpack]
	allowFilter = true
`

// NewRepo returns an empty repository whose HEAD is, and stays, the branch main.
func NewRepo(t testing.TB) *Repo {
	t.Helper()
	r := &Repo{
		Dir: t.TempDir(), Clock: Epoch, t: t, branch: "main",
		tips: map[string]history.Hash{}, trees: map[history.Hash]tree{}, written: map[history.Hash]bool{},
		parents: map[history.Hash][]history.Hash{},
	}
	r.writeFile("HEAD", []byte("ref: refs/heads/main\n"))
	r.writeFile("config", []byte(config))
	for _, folder := range []string{"objects/info", "objects/pack", "refs/heads", "refs/tags"} {
		r.must(os.MkdirAll(filepath.Join(r.Dir, folder), 0o755))
	}
	return r
}

// Git runs git in the repository.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return Git(r.t, r.Dir, args...)
}

// Clone clones the repository with git's flags, such as --depth=1, and returns the new folder.
func (r *Repo) Clone(flags ...string) string {
	r.t.Helper()
	dir := r.t.TempDir()
	r.Git(slices.Concat([]string{"clone", "--quiet", "--template="}, flags, []string{"file://" + r.Dir, dir})...)
	return dir
}

// Tip returns the newest commit of the branch being built.
func (r *Repo) Tip() history.Hash { return r.tips[r.branch] }

// Branch starts a branch at a commit, or with no history at the zero Hash, and switches to it.
func (r *Repo) Branch(name string, at history.Hash) {
	r.branch = name
	r.advance(at)
}

// Switch makes later commits go on an existing branch.
func (r *Repo) Switch(name string) { r.branch = name }

// Tag puts a lightweight tag on the tip, and returns the tip.
func (r *Repo) Tag(name string) history.Hash {
	r.SetRef("refs/tags/"+name, r.Tip())
	return r.Tip()
}

// SetRef points a ref, given by its full name, at an object.
func (r *Repo) SetRef(name string, to history.Hash) {
	r.writeFile(name, []byte(to.String()+"\n"))
}

// Commit adds a commit. With no options it adds one new file under src/.
func (r *Repo) Commit(message string, options ...Option) history.Hash {
	r.t.Helper()
	if len(options) == 0 {
		options = []Option{Write(fmt.Sprintf("src/file%d.txt", len(r.trees)), message+"\n")}
	}
	var parents []history.Hash
	if !r.Tip().IsZero() {
		parents = append(parents, r.Tip())
	}
	return r.commit(message, parents, r.trees[r.Tip()], options)
}

// Merge merges a branch with a merge commit. It works file by file, and a file that both
// sides changed is taken from the merged branch; options can then change it.
func (r *Repo) Merge(branch, message string, options ...Option) history.Hash {
	r.t.Helper()
	theirs := r.tips[branch]
	base := r.mergeBase(r.Tip(), theirs)
	return r.commit(message, []history.Hash{r.Tip(), theirs}, r.trees[r.Tip()].merged(r.trees[base], r.trees[theirs]), options)
}

// mergeBase returns the best common ancestor, or the zero Hash for unrelated histories.
func (r *Repo) mergeBase(a, b history.Hash) (base history.Hash) {
	common, ofB := reachable(r.parents, a), reachable(r.parents, b)
	maps.DeleteFunc(common, func(hash history.Hash, _ bool) bool { return !ofB[hash] })
	best := maps.Clone(common)
	for hash := range common {
		for _, parent := range r.parents[hash] {
			delete(best, parent)
		}
	}
	if len(best) > 1 { // after criss-cross merges, take the one that git would
		return r.Hashes("merge-base", a.String(), b.String())[0]
	}
	for hash := range best {
		base = hash
	}
	return base
}

func (r *Repo) commit(message string, parents []history.Hash, files tree, options []Option) history.Hash {
	r.t.Helper()
	d := draft{t: r.t, files: tree{}, date: r.Clock, committer: "dev@example.com"}
	maps.Copy(d.files, files)
	for _, apply := range options {
		apply(&d)
	}
	var body bytes.Buffer
	fmt.Fprintf(&body, "tree %s\n", r.writeTree(d.files))
	for _, parent := range parents {
		fmt.Fprintf(&body, "parent %s\n", parent)
	}
	fmt.Fprintf(&body, "author Dev <dev@example.com> %d +0000\ncommitter Dev <%s> %[1]d +0000\n\n%[3]s\n", d.date.Unix(), d.committer, message)
	hash := r.writeObject("commit", body.Bytes())
	r.trees[hash], r.parents[hash] = d.files, parents
	r.Clock = r.Clock.Add(time.Hour)
	r.advance(hash)
	return hash
}

func (r *Repo) advance(to history.Hash) {
	r.tips[r.branch] = to
	if !to.IsZero() {
		r.SetRef("refs/heads/"+r.branch, to)
	}
}

func (r *Repo) writeTree(files tree) history.Hash {
	entries := map[string][]byte{} // by git's sort key, in which a folder ends in a slash
	folders := map[string]tree{}
	for path, f := range files {
		if folder, rest, nested := strings.Cut(path, "/"); nested {
			if folders[folder] == nil {
				folders[folder] = tree{}
			}
			folders[folder][rest] = f
			continue
		}
		blob := r.writeObject("blob", []byte(f.content))
		entries[path] = fmt.Appendf(nil, "%o %s\x00%s", f.mode, path, blob[:])
	}
	for name, folder := range folders {
		hash := r.writeTree(folder)
		entries[name+"/"] = fmt.Appendf(nil, "40000 %s\x00%s", name, hash[:])
	}
	var body []byte
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		body = append(body, entries[key]...)
	}
	return r.writeObject("tree", body)
}

// deflaters are shared, because one is far larger than a test's repository.
var deflaters = sync.Pool{New: func() any {
	deflater, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return deflater
}}

func (r *Repo) writeObject(kind string, body []byte) history.Hash {
	object := fmt.Appendf(nil, "%s %d\x00%s", kind, len(body), body)
	hash := history.Hash(sha1.Sum(object))
	if r.written[hash] {
		return hash
	}
	var deflated bytes.Buffer
	deflater := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(deflater)
	deflater.Reset(&deflated)
	_, err := deflater.Write(object)
	r.must(errors.Join(err, deflater.Close()))
	r.writeFile("objects/"+hash.String()[:2]+"/"+hash.String()[2:], deflated.Bytes())
	r.written[hash] = true
	return hash
}

// writeFile truncates after it writes and not before, because ext4 flushes a file to disk when it
// is emptied and written again.
func (r *Repo) writeFile(name string, content []byte) {
	path := filepath.Join(r.Dir, name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if errors.Is(err, fs.ErrNotExist) {
		r.must(os.MkdirAll(filepath.Dir(path), 0o755))
		file, err = os.Create(path)
	}
	r.must(err)
	_, err = file.Write(content)
	r.must(errors.Join(err, file.Truncate(int64(len(content))), file.Close()))
}

func (r *Repo) must(err error) {
	if err != nil {
		r.t.Helper()
		r.t.Fatal(err)
	}
}
