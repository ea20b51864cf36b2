package gitrepo

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

// layout says where a repository's parts are.
type layout struct {
	top     string // the folder that has the .git entry, if the search came by one
	private string // the git directory, which has HEAD
	common  string // objects, refs and config; not private in a linked worktree
}

// discover searches dir and the folders above it, as git does.
func discover(dir string) (layout, error) {
	folder, err := realPath(dir)
	if isAbsent(err) {
		return layout{}, usage.Errorf("%q does not exist, so it is %w; name a clone with --repo", dir, ErrNoRepository)
	}
	if err != nil {
		return layout{}, err
	}
	for start := folder; ; folder = filepath.Dir(folder) {
		if at, found, err := repositoryAt(folder); found || err != nil {
			return at, err
		}
		if folder == filepath.Dir(folder) {
			return layout{}, usage.Errorf("%q is %w; name a clone with --repo, or use --github OWNER/NAME", start, ErrNoRepository)
		}
	}
}

// realPath resolves links before it makes a path absolute, so that ".." means what it does to
// the system.
func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) && filepath.VolumeName(path) == "" {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = joinUncleaned(working, path)
	}
	return filepath.EvalSymlinks(path)
}

func repositoryAt(folder string) (at layout, found bool, err error) {
	entry := filepath.Join(folder, ".git")
	info, err := os.Stat(entry)
	switch {
	case isAbsent(err):
		return gitDirectory(folder)
	case err != nil:
		return layout{}, false, err
	case info.IsDir():
		at, found, err = gitDirectory(entry)
	default:
		at, err = followGitFile(entry)
		found = err == nil
	}
	at.top = folder
	return at, found, err
}

// followGitFile reads the .git file of a submodule or a linked worktree.
func followGitFile(path string) (layout, error) {
	text, err := readOptional(path)
	if err != nil {
		return layout{}, err
	}
	target, ok := strings.CutPrefix(strings.TrimRight(text, "\r\n"), "gitdir: ")
	if !ok {
		return layout{}, fmt.Errorf(`%s does not start with "gitdir: "; clone again, or use --source github`, path)
	}
	at, found, err := gitDirectory(joinUncleaned(filepath.Dir(path), target))
	if !found && err == nil {
		err = fmt.Errorf("%s points to %q, which is no git directory; mount that folder too, run `git worktree repair`, or use --source github", path, target)
	}
	return at, err
}

func gitDirectory(dir string) (at layout, found bool, err error) {
	if _, err := os.Lstat(joinUncleaned(dir, "HEAD")); err != nil {
		return layout{}, false, ignoreAbsent(err)
	}
	common, err := readOptional(joinUncleaned(dir, "commondir"))
	if err != nil {
		return layout{}, false, err
	}
	if at.private, err = realPath(dir); err != nil {
		return layout{}, false, err
	}
	if at.common, err = realPath(joinUncleaned(dir, strings.TrimRight(common, "\r\n"))); err != nil {
		return layout{}, false, ignoreAbsent(err)
	}
	// A copy that drops empty folders may have packed-refs and no refs.
	hasRefs := exists(filepath.Join(at.common, "refs")) || exists(filepath.Join(at.common, "packed-refs"))
	return at, hasRefs && exists(filepath.Join(at.common, "objects")), nil
}

func (at layout) workTree(config settings) string {
	core := config.Section("core")
	switch {
	case at.private != at.common: // core.bare and core.worktree speak of the main worktree
		return at.top
	case config.isBare():
		return ""
	case core.Option("worktree") != "":
		return filepath.Clean(joinUncleaned(at.private, core.Option("worktree")))
	case at.top == "" && filepath.Base(at.private) == ".git":
		return filepath.Dir(at.private)
	}
	return at.top
}

// under is filepath.Join for a path that may be absolute, and whose ".." may follow a link.
func joinUncleaned(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func ignoreAbsent(err error) error {
	if isAbsent(err) {
		return nil
	}
	return err
}
