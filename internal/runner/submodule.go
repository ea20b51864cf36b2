package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Submodules are checked out as the top repository is, and not by git submodule update. That
// command would clone each one from the network again for every checkout, even when the user's
// own clone of it has the commit.

// submodule is an entry of .gitmodules with the commit that the parent pins.
type submodule struct{ name, path, url, commit string }

// lostSubmoduleError says that a submodule's remote answers, but no longer has the pinned commit.
type lostSubmoduleError struct{ submodule }

func (e *lostSubmoduleError) Error() string {
	return fmt.Sprintf("the remote of submodule %s does not have commit %.10s", e.path, e.commit)
}

// listSubmodules returns the submodules of the commit that is checked out in dir.
func listSubmodules(ctx context.Context, g *git, dir string) ([]submodule, error) {
	if !exists(filepath.Join(dir, ".gitmodules")) {
		return nil, nil
	}
	index, err := g.run(ctx, dir, nil, "ls-files", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	pinned := map[string]string{}
	for _, entry := range splitNUL(index) {
		// An entry reads "MODE HASH STAGE\tPATH", and this mode marks a submodule.
		if rest, ok := strings.CutPrefix(entry, "160000 "); ok {
			_, path, _ := strings.Cut(rest, "\t")
			pinned[path] = rest[:40]
		}
	}
	// One commit's malformed .gitmodules must not stop the job. Its build fails if it needs them.
	settings, _ := g.config(ctx, dir, "--file", ".gitmodules")
	var submodules []submodule
	for _, s := range settings {
		name, ok := subsection(s.key, "submodule", "path")
		if ok && filepath.IsLocal(name) && pinned[s.value] != "" && valueOf(settings, "submodule."+name+".update") != "none" {
			submodules = append(submodules, submodule{name, s.value, valueOf(settings, "submodule."+name+".url"), pinned[s.value]})
		}
	}
	return submodules, ctx.Err()
}

// submoduleRepo returns the userRepo of one of s's submodules, and caches it. If the user has
// cloned the submodule, its objects are borrowed from that clone.
func (s *userRepo) submoduleRepo(ctx context.Context, g *git, m submodule) (*userRepo, error) {
	if known := s.submodules[m.name]; known != nil {
		return known, nil
	}
	objects := fmt.Sprintf("%s-%d", s.objects, len(s.submodules)+1)
	clones := []string{filepath.Join(s.root, m.path, ".git"), filepath.Join(s.gitDir, "modules", m.name)}
	i := slices.IndexFunc(clones, func(dir string) bool { return s.gitDir != "" && exists(filepath.Join(dir, "HEAD")) })
	if i < 0 {
		s.submodules[m.name] = &userRepo{
			objects: objects, access: s.access, submodules: map[string]*userRepo{},
			url: cmp.Or(valueOf(s.config, "submodule."+m.name+".url"), resolveURL(s.url, m.url)),
		}
		return s.submodules[m.name], makeObjectDir(objects, "")
	}
	cloned, err := openUserRepo(ctx, g, clones[i], objects)
	if err == nil {
		s.submodules[m.name] = cloned
	}
	return cloned, err
}

// fetchSubmodule gets a submodule's pinned commit into the repository in dir, unless it is there.
// It tries the remote that s knows, then the one that this commit's .gitmodules names. It returns a
// lostSubmoduleError if the remote answers but lacks the commit.
func (s *userRepo) fetchSubmodule(ctx context.Context, g *git, dir string, m submodule, parentURL string) error {
	if s.hasCommit(ctx, g, dir, m.commit) {
		return nil
	}
	var unreachable error
	for _, address := range slices.Compact([]string{s.url, resolveURL(parentURL, m.url)}) {
		// Some servers refuse to send a commit by its hash.
		for _, refspec := range []string{m.commit, "+refs/heads/*:refs/remotes/origin/*"} {
			unreachable = g.download(ctx, dir, s.access, "fetch", "--quiet", "--", address, refspec)
			if unreachable == nil && s.hasCommit(ctx, g, dir, m.commit) {
				return nil
			}
		}
	}
	if unreachable != nil {
		return fmt.Errorf("cannot fetch submodule %s; fetch it in your clone with `git submodule update --init --recursive`, or leave the commit out with --skip: %w", m.path, unreachable)
	}
	return cmp.Or(ctx.Err(), error(&lostSubmoduleError{m}))
}

func (s *userRepo) hasCommit(ctx context.Context, g *git, dir, commit string) bool {
	_, err := g.run(ctx, dir, s.access, "cat-file", "-e", commit+"^{commit}")
	return err == nil
}

// resolveURL resolves a submodule's URL, which may start with ./ or ../, against its parent's.
func resolveURL(parent, address string) string {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return address
	}
	parent = strings.TrimRight(parent, "/") + "/"
	for {
		switch step, rest, _ := strings.Cut(address, "/"); step {
		case ".":
			address = rest
		case "..":
			// The colon ends the host in git@host:repo.
			parent, address = parent[:strings.LastIndexAny(parent[:max(0, len(parent)-1)], "/:")+1], rest
		default:
			return parent + address
		}
	}
}
