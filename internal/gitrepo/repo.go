// Package gitrepo reads history from a repository on disk, without running git.
//
// go-git decodes the config file and commit-graph files. Objects and refs are read here and in
// package pack, because go-git's cost grows with the size of the repository; bench_test.go compares
// the two. Replace refs and grafts are ignored, as no clone copies them.
//
// Of this project's packages it imports only history, usage and its own pack.
package gitrepo

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/perfprune/perfprune/internal/history"
)

var (
	// ErrNoRepository means that a folder is in no repository. It comes as a usage error.
	ErrNoRepository = errors.New("not in a git repository")
	// ErrUnsupported means that a repository is intact, but in a format that cannot be read.
	ErrUnsupported = errors.New("unsupported repository format")
)

// Repo is a history.Source. It is not safe for concurrent use, and never writes.
type Repo struct {
	root        string
	shallow     bool
	config      settings
	refs        refStore
	objects     *objectStore
	commitGraph *commitGraph
	trees       map[history.Hash]history.Hash // the root tree of each commit read, so that a diff need not read a parent again
}

var _ history.Outliner = (*Repo)(nil)

const hashSize = len(history.Hash{})

// Open opens the repository that holds dir.
func Open(dir string) (*Repo, error) {
	at, err := discover(dir)
	if err != nil {
		return nil, err
	}
	config, err := readSettings(at.common)
	if err != nil {
		return nil, err
	}
	boundary, err := readOptional(filepath.Join(at.common, "shallow"))
	if err != nil {
		return nil, err
	}
	objects, err := openObjects(filepath.Join(at.common, "objects"))
	if err != nil {
		return nil, err
	}
	graph := &commitGraph{}
	if boundary == "" { // the file may list commits that a shallow clone no longer has
		graph = findCommitGraph(objects.dirs)
	}
	return &Repo{
		root: at.workTree(config), shallow: boundary != "", config: config,
		refs: refStore{private: at.private, common: at.common}, objects: objects, commitGraph: graph,
		trees: map[history.Hash]history.Hash{},
	}, nil
}

// Close releases the repository's files.
func (r *Repo) Close() error {
	r.objects.packs.Close()
	return nil
}

// Name returns "git".
func (r *Repo) Name() string { return "git" }

// Shallow reports whether the clone was cut off by depth or date.
func (r *Repo) Shallow() bool { return r.shallow }

// Root returns the top of the work tree, or "" for a bare repository.
func (r *Repo) Root() string { return r.root }

// OriginURL returns the address of the remote origin without credentials, or "".
func (r *Repo) OriginURL() string { return withoutCredentials(r.originAsWritten()) }

// ProjectName returns the last part of the origin's URL or, if there is no origin, of the folder.
func (r *Repo) ProjectName() string {
	location := strings.TrimRight(filepath.ToSlash(cmp.Or(r.OriginURL(), r.root)), "/")
	return strings.TrimSuffix(location[strings.LastIndexAny(location, "/:")+1:], ".git")
}

// OriginCredentials returns the user and password in the address of the remote origin, or nil.
func (r *Repo) OriginCredentials() *url.Userinfo {
	origin, err := url.Parse(r.originAsWritten())
	if err != nil {
		return nil
	}
	return origin.User
}

func (r *Repo) originAsWritten() string {
	urls := r.config.Section("remote").Subsection("origin").OptionAll("url")
	if len(urls) == 0 {
		return ""
	}
	return urls[0]
}

// readOptional returns a file's text, or "" if there is no such file.
func readOptional(path string) (string, error) {
	data, err := os.ReadFile(path)
	if isAbsent(err) {
		return "", nil
	}
	return string(data), err
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}
