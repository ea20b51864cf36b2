package branch

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/usage"
)

// tip is the branch's newest commit, with the entries of its top folder and of its jobs folder.
// The zero value is a branch that does not exist.
type tip struct {
	commit    plumbing.Hash
	top, jobs map[string]object.TreeEntry
}

// topNames are all that a store's branch may hold. The last two come from committing a store by hand.
var topNames = []string{store.MarkerFile, store.ReadmeFile, store.JobsFolder, ".gitignore", ".gitattributes"}

// readTip reads a fetched commit, and checks that it holds a store and nothing else.
func readTip(fetched *objects, hash plumbing.Hash, storeName string) (tip, error) {
	if hash.IsZero() {
		return tip{}, nil
	}
	commit, err := object.GetCommit(fetched, hash)
	if err != nil {
		return tip{}, err
	}
	top, err := readTree(fetched, commit.TreeHash)
	if err != nil || len(top) == 0 && commit.NumParents() == 0 { // a user may have started an empty branch
		return tip{commit: hash}, err
	}
	notAStore := func(why string) error {
		return usage.Errorf("%s is not a perfprune store (%s), so it is left alone; name a branch that does not exist yet", storeName, why)
	}
	for _, name := range slices.Sorted(maps.Keys(top)) {
		if !slices.Contains(topNames, name) || (name == store.JobsFolder) != (top[name].Mode == filemode.Dir) {
			return tip{}, notAStore(fmt.Sprintf("it has %q", name))
		}
	}
	if top[store.MarkerFile].Mode != filemode.Regular {
		return tip{}, notAStore("it has no " + store.MarkerFile)
	}
	marker, err := fetched.read(top[store.MarkerFile].Hash)
	if err != nil {
		return tip{}, err
	}
	if err := store.CheckMarker(storeName, marker); err != nil {
		return tip{}, err
	}
	jobs, err := readTree(fetched, top[store.JobsFolder].Hash)
	return tip{hash, top, jobs}, err
}

func readTree(fetched *objects, hash plumbing.Hash) (map[string]object.TreeEntry, error) {
	if hash.IsZero() {
		return nil, nil
	}
	tree, err := object.GetTree(fetched, hash)
	if err != nil {
		return nil, err
	}
	entries := map[string]object.TreeEntry{}
	for _, entry := range tree.Entries {
		entries[entry.Name] = entry
	}
	return entries, nil
}

// jobHashes returns the job files. Other entries, such as links, stay on the branch and are not copied.
func (t tip) jobHashes() hashes {
	files := hashes{}
	for name, entry := range t.jobs {
		if entry.Mode.IsRegular() && jobFileName.MatchString(name) {
			files[name] = entry.Hash.String()
		}
	}
	return files
}

// add builds a commit on top of t that adds or replaces files in the top folder and in the jobs
// folder. It returns the new tip and a packfile of the new objects, and pushes nothing.
func (t tip) add(topFiles, jobFiles map[string][]byte) (tip, []byte, error) {
	p := packer{storage: memory.NewStorage()}
	top, jobs := p.withFiles(t.top, topFiles), p.withFiles(t.jobs, jobFiles)
	top[store.JobsFolder] = object.TreeEntry{Name: store.JobsFolder, Mode: filemode.Dir, Hash: p.tree(jobs)}

	// The address is in a domain that is reserved never to exist. "[skip ci]" matters with a
	// token other than the job's own, whose pushes would start workflows.
	author := object.Signature{Name: "perfprune", Email: "perfprune@perfprune.invalid", When: time.Now().UTC()}
	commit := &object.Commit{Author: author, Committer: author, Message: "Record benchmark results [skip ci]\n", TreeHash: p.tree(top)}
	if !t.commit.IsZero() {
		commit.ParentHashes = []plumbing.Hash{t.commit}
	}
	next := tip{p.encode(commit), top, jobs}
	if p.err != nil {
		return tip{}, nil, p.err
	}
	var pack bytes.Buffer
	_, err := packfile.NewEncoder(&pack, p.storage, false).Encode(slices.Collect(maps.Keys(p.storage.Objects)), 0)
	return next, pack.Bytes(), err
}

// packer collects new objects, and the first error in making them.
type packer struct {
	storage *memory.Storage
	err     error
}

func (p *packer) withFiles(entries map[string]object.TreeEntry, files map[string][]byte) map[string]object.TreeEntry {
	result := map[string]object.TreeEntry{}
	maps.Copy(result, entries)
	for name, content := range files {
		blob := &plumbing.MemoryObject{}
		blob.SetType(plumbing.BlobObject)
		_, _ = blob.Write(content) // it writes to memory
		result[name] = object.TreeEntry{Name: name, Mode: filemode.Regular, Hash: p.keep(blob)}
	}
	return result
}

func (p *packer) tree(entries map[string]object.TreeEntry) plumbing.Hash {
	sorted := slices.Collect(maps.Values(entries))
	sort.Sort(object.TreeEntrySorter(sorted))
	return p.encode(&object.Tree{Entries: sorted})
}

func (p *packer) encode(o object.Object) plumbing.Hash {
	encoded := &plumbing.MemoryObject{}
	p.err = cmp.Or(p.err, o.Encode(encoded))
	return p.keep(encoded)
}

func (p *packer) keep(o plumbing.EncodedObject) plumbing.Hash {
	hash, err := p.storage.SetEncodedObject(o)
	p.err = cmp.Or(p.err, err)
	return hash
}
