package history

import (
	"context"
	"errors"
	"time"
)

// The errors that a Source wraps to say why it has no answer. Any other is a failure.
var (
	// ErrNotFound means that nothing has that name or number.
	ErrNotFound = errors.New("not found")
	// ErrAmbiguous means that a name fits several commits.
	ErrAmbiguous = errors.New("ambiguous")
	// ErrShallow means that a shallow clone was cut off before the commit.
	ErrShallow = errors.New("beyond the shallow clone's edge")
	// ErrNoContent means that a tree or a file's contents cannot be had, as in a partial clone.
	ErrNoContent = errors.New("contents are not available")
	// ErrBudget means that a Remote may make no more requests of this kind.
	ErrBudget = errors.New("this run has spent its share of GitHub's hourly allowance")
)

// Source supplies one repository's history. It need not be safe for concurrent use.
type Source interface {
	// Name is "git" or "github".
	Name() string
	// Shallow reports whether part of the history may be cut off.
	Shallow() bool
	// Lookup resolves HEAD, a branch, a tag or a whole or short hash, without ~ or ^ suffixes,
	// to a commit. It fails with ErrNotFound or ErrAmbiguous.
	Lookup(ctx context.Context, name string) (Ref, error)
	// RefNames returns the short names of branches and tags, to suggest after a typing error.
	RefNames(ctx context.Context) ([]string, error)
	// Tags returns the tags whose short name match accepts, and that lead to a commit.
	Tags(ctx context.Context, match func(name string) bool) ([]Tag, error)
	// Find looks up hashes of 7 to 40 lower-case digits, and returns one Match for each.
	// Only commits count: a ref or a blob with a similar name does not.
	Find(ctx context.Context, prefixes []string) ([]Match, error)
	// Commit returns a commit whose hash came from this source. It fails with ErrShallow.
	// Walks call it once for each commit, newest first, so a remote source should read ahead.
	Commit(ctx context.Context, hash Hash) (*Commit, error)
	// Changes compares c with its first parent, or with nothing, in byte order of Path.
	// It fails with ErrNoContent, or with ErrShallow when the parent is cut off.
	Changes(ctx context.Context, c *Commit) ([]Change, error)
	// Diff compares the files of any two commits, as Changes does. It fails with ErrNoContent.
	Diff(ctx context.Context, from, to *Commit) ([]Change, error)
	// Files returns one File for each FileRef. It fails with ErrNoContent.
	Files(ctx context.Context, places []FileRef) ([]File, error)
	// Blob returns a file's contents, which the caller must not change. It fails with ErrNoContent.
	Blob(ctx context.Context, hash Hash) ([]byte, error)
	// PullRequest describes a pull request. It fails with ErrNotFound.
	PullRequest(ctx context.Context, number int) (PullRequest, error)
}

// Remote is a Source that pays for each request, and that knows pull requests which no message
// names. The rules ask it for fewer contents, and tell it in advance which, so that it can read
// them in batches. Once its budget is spent, what it has not read is ErrBudget, and contents are also
// ErrNoContent.
type Remote interface {
	Source
	// ExpectChanges says that Changes is about to be called for the commits. It makes no request.
	ExpectChanges(commits []*Commit)
	// ExpectBlobs says that Blob is about to be called for the files. It makes no request.
	ExpectBlobs(files []File)
	// PullNumbers returns the merged pull request of this repository that brought in each
	// commit. Commits without one are left out.
	PullNumbers(ctx context.Context, commits []Hash) (map[Hash]int, error)
}

// Skimmer is a Source that can pass over commits for less than it costs to read them.
type Skimmer interface {
	// Skim follows first parents from a commit while their dates are after a time. It returns
	// the last such commit, or from itself, and how many steps away that is. It may stop early.
	Skim(ctx context.Context, from Hash, after time.Time) (last Hash, steps int)
}

// Ref is a commit and the name to show for it. HEAD is shown as its branch, if it has one.
type Ref struct {
	Name string
	Hash Hash
}

// Tag is a tag, peeled to its commit.
type Tag struct {
	Name   string
	Commit Hash
	Time   time.Time // the commit's committer date, not the tag's own
}

// Match is the answer to one hash of Source.Find.
type Match struct {
	Hash      Hash // zero unless exactly one commit fits
	Ambiguous bool
}

// FileRef is a path in a commit's tree.
type FileRef struct {
	Commit Hash
	Path   string
}

// PullRequest describes a pull request. A clone knows only what its refs/pull and
// refs/remotes/pull say, and leaves the rest zero.
type PullRequest struct {
	Number    int
	Head      Hash // its newest commit
	Base      Ref  // the tip of the branch that it targets
	Landed    Hash // the commit that landed it; zero until it is merged
	TestMerge Hash // the synthetic merge that a runner checks out
}

// Run is a successful run of a workflow.
type Run struct {
	Number  int
	Commit  Hash
	Time    time.Time // the commit's date
	Started time.Time // when the run was created
}
