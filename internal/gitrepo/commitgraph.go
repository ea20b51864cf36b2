package gitrepo

import (
	"bytes"
	"crypto/sha1"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	commitgraph "github.com/go-git/go-git/v5/plumbing/format/commitgraph/v2"

	"github.com/perfprune/perfprune/internal/history"
)

// commitGraphBytesPerOutline is how much of a commit-graph file can be loaded and checksummed in
// the time that it saves on one outline.
const commitGraphBytesPerOutline = 1 << 10

// commitGraph reads the commit-graph files that `git gc` writes, which list each commit's parents
// and date. They are only a cache, so if they are absent, damaged or out of date, the commits are
// read instead. They are loaded once enough outlines have been asked for to repay that.
type commitGraph struct {
	paths     []string // oldest first; nil once loading has been tried
	untilLoad int64    // outlines left before that
	index     commitgraph.Index
}

// findCommitGraph looks for a single file or a chain of them in each objects folder, as git does.
func findCommitGraph(objectDirs []string) *commitGraph {
	for _, dir := range objectDirs {
		paths := []string{filepath.Join(dir, "info", "commit-graph")}
		if !exists(paths[0]) {
			folder := filepath.Join(dir, "info", "commit-graphs")
			chain, _ := readOptional(filepath.Join(folder, "commit-graph-chain"))
			paths = nil
			for name := range strings.FieldsSeq(chain) {
				paths = append(paths, filepath.Join(folder, "graph-"+filepath.Base(name)+".graph"))
			}
		}
		var size int64
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil {
				size += info.Size()
			}
		}
		if size > 0 {
			return &commitGraph{paths: paths, untilLoad: size / commitGraphBytesPerOutline}
		}
	}
	return &commitGraph{}
}

// outline looks a commit up in the commit-graph file. The file is loaded only after some calls, and
// until then nothing is found.
func (g *commitGraph) outline(hash history.Hash) (outline history.Outline, ok bool) {
	g.untilLoad--
	if g.paths != nil && g.untilLoad < 0 {
		g.index, g.paths = loadCommitGraph(g.paths), nil
	}
	if g.index == nil {
		return outline, false
	}
	position, err := g.index.GetIndexByHash(plumbing.Hash(hash))
	if err != nil {
		return outline, false
	}
	data, err := g.index.GetCommitDataByIndex(position)
	if err != nil {
		return outline, false
	}
	outline = history.Outline{Parents: make([]history.Hash, len(data.ParentHashes)), Time: data.When}
	for i, parent := range data.ParentHashes {
		outline.Parents[i] = history.Hash(parent)
	}
	return outline, true
}

// loadCommitGraph loads a chain of commit-graph files up to the first that is missing or damaged, and
// returns nil if that is the first. A file names parents by their position in the chain, so it must
// list exactly the files before it as its bases.
func loadCommitGraph(paths []string) (chain commitgraph.Index) {
	const baseCountOffset = 7
	var bases []byte // the checksums of the files so far
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil || len(data) <= baseCountOffset+sha1.Size {
			break
		}
		body, checksum := data[:len(data)-sha1.Size], data[len(data)-sha1.Size:]
		followsBases := int(body[baseCountOffset])*sha1.Size == len(bases) && bytes.Contains(body, bases)
		if sha1.Sum(body) != [sha1.Size]byte(checksum) || !followsBases {
			break
		}
		longer, err := commitgraph.OpenFileIndexWithParent(memoryFile{bytes.NewReader(data)}, chain)
		if err != nil {
			break
		}
		chain, bases = longer, append(bases, checksum...)
	}
	return chain
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }
