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
	top     string // the folder that has the .git entry, or empty for a bare repository
	private string // this worktree's git directory, which has HEAD
	common  string // the one with objects, refs and config; it differs from private only in a linked worktree
}

// discover finds the repository that holds dir, by searching it and the folders above it as git does.
// If there is none, it returns a usage error that wraps ErrNoRepository.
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

// realPath returns an absolute path without symbolic links. Unlike filepath.Abs it does not clean
// the path first, which would give the wrong folder for ".." after a link.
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

// repositoryAt returns the repository whose work tree or git directory is exactly this folder.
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
		err = fmt.Errorf("%s points to %q, which is not a git directory; mount that folder too, run `git worktree repair`, or use --source github", path, target)
	}
	return at, err
}

// gitDirectory checks that dir is a git directory, and finds its common directory.
func gitDirectory(dir string) (at layout, found bool, err error) {
	if _, err := os.Lstat(joinUncleaned(dir, "HEAD")); err != nil {
		return layout{}, false, ignoreAbsent(err)
	}
	common, err := readOptional(joinUncleaned(dir, "commondir"))
	if err != nil {
		return layout{}, false, err
	}
	at.private, err = realPath(dir)
	if err != nil {
		return layout{}, false, err
	}
	at.common, err = realPath(joinUncleaned(dir, strings.TrimRight(common, "\r\n")))
	if err != nil {
		return layout{}, false, ignoreAbsent(err)
	}
	// A copy that drops empty folders may have packed-refs and no refs.
	hasRefs := exists(filepath.Join(at.common, "refs")) || exists(filepath.Join(at.common, "packed-refs"))
	return at, hasRefs && exists(filepath.Join(at.common, "objects")), nil
}

// workTree returns the top of the work tree, or "" for a bare repository.
func (at layout) workTree(config settings) string {
	core := config.Section("core")
	switch {
	case at.private != at.common: // core.bare and core.worktree apply only to the main worktree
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

// joinUncleaned resolves a path against dir, unless it is absolute. It leaves ".." for realPath.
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
