package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// userRepo is what scratch repositories need to know about the user's repository or a submodule.
//
// A scratch repository is not a worktree, because git would record that in the user's repository.
// It is a new repository that borrows the user's objects through git's alternates file. What it
// has to fetch goes to a scratch object folder, which all checkouts of one repository share.
type userRepo struct {
	root    string // the top of the user's work tree
	gitDir  string // the user's; like root, empty for a submodule that the user has not cloned
	objects string // the shared scratch object folder
	url     string // of the remote, without credentials
	// filter is the partial clone's filter, such as "blob:none". It is empty for a full clone.
	filter string
	// config is the user's configuration of this repository, and access the part of it that says
	// how to reach a remote and how to convert files.
	config, access []setting
	tags           string // in the format of packed-refs, for builds that run git describe
	shallow        []byte // the contents of the shallow file

	submodules map[string]*userRepo // by name
}

var accessKey = regexp.MustCompile(`^((http|url|credential|protocol|filter|lfs)\.|core\.(sshcommand|autocrlf|eol)$)`)

// openUserRepo reads the location, configuration and tags of the repository that contains dir. It
// also creates the scratch object folder at the path objects, which borrows that repository's
// objects.
func openUserRepo(ctx context.Context, g *git, dir, objects string) (*userRepo, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	out, err := g.run(ctx, dir, nil, "rev-parse", "--is-inside-work-tree", "--absolute-git-dir", "--git-common-dir", "--show-cdup")
	if err != nil {
		return nil, fmt.Errorf("cannot check out commits of %s, which must be a git clone: %w", dir, err)
	}
	lines := append(strings.Split(out, "\n"), "")
	root, gitDir, commonDir := lines[1], lines[1], absolute(dir, lines[2])
	if lines[0] == "true" {
		root = filepath.Join(dir, lines[3])
	}
	config, err := g.config(ctx, dir, "--local", "--includes")
	if err != nil {
		return nil, err
	}
	tags, err := g.run(ctx, dir, nil, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	if err != nil {
		return nil, err
	}
	shallow, _ := os.ReadFile(filepath.Join(commonDir, "shallow"))

	remote, filter := "origin", ""
	for _, s := range config {
		if name, ok := subsection(s.key, "remote", "partialclonefilter"); ok {
			remote, filter = name, s.value
		}
	}
	address := cmp.Or(valueOf(config, "remote."+remote+".url"), root)
	if !strings.Contains(address, ":") {
		address = absolute(root, address)
	}
	access := slices.DeleteFunc(slices.Clone(config), func(s setting) bool { return !accessKey.MatchString(s.key) })
	if u, err := url.Parse(address); err == nil && u.User != nil && strings.HasPrefix(u.Scheme, "http") {
		// The benchmark can read a scratch repository's configuration file, so credentials stay out.
		u.User = nil
		access = append(access, setting{"url." + address + ".insteadOf", u.String()})
		address = u.String()
	}
	return &userRepo{
		root: root, gitDir: gitDir, objects: objects, url: address, filter: filter, config: config, access: access,
		tags: tags, shallow: shallow, submodules: map[string]*userRepo{},
	}, makeObjectDir(objects, filepath.Join(commonDir, "objects"))
}

// makeObjectDir creates a git object folder. Unless borrowed is empty, git also looks for objects
// there, through the alternates file.
func makeObjectDir(dir, borrowed string) error {
	return errors.Join(
		os.MkdirAll(filepath.Join(dir, "pack"), 0o777),
		os.MkdirAll(filepath.Join(dir, "info"), 0o777),
		os.WriteFile(filepath.Join(dir, "info", "alternates"), []byte(borrowed+"\n"), 0o666),
	)
}

// initRepository makes a scratch repository with no files checked out.
func (s *userRepo) initRepository(ctx context.Context, g *git, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if _, err := g.run(ctx, dir, nil, "init", "--quiet", "--template="); err != nil {
		return err
	}
	gitDir := filepath.Join(dir, ".git")
	config, err := os.ReadFile(filepath.Join(gitDir, "config"))
	if err != nil {
		return err
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	config = fmt.Appendf(config, "[gc]\n\tauto = 0\n[remote \"origin\"]\n\turl = \"%s\"\n", quote(s.url))
	if s.filter != "" {
		config = fmt.Appendf(config, "\tpromisor = true\n\tpartialclonefilter = \"%s\"\n", quote(s.filter))
	}
	errs := []error{
		os.WriteFile(filepath.Join(gitDir, "config"), config, 0o666),
		os.RemoveAll(filepath.Join(gitDir, "objects")),
		os.Symlink(s.objects, filepath.Join(gitDir, "objects")),
	}
	if s.tags != "" {
		errs = append(errs, os.WriteFile(filepath.Join(gitDir, "packed-refs"), []byte(s.tags+"\n"), 0o666))
	}
	if len(s.shallow) > 0 {
		errs = append(errs, os.WriteFile(filepath.Join(gitDir, "shallow"), s.shallow, 0o666))
	}
	return errors.Join(errs...)
}

// subsection returns NAME from a configuration key of the form SECTION.NAME.VARIABLE.
func subsection(key, section, variable string) (string, bool) {
	name, inSection := strings.CutPrefix(key, section+".")
	name, isVariable := strings.CutSuffix(name, "."+variable)
	return name, inSection && isVariable
}

// absolute resolves a path against dir, unless it is absolute already.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
