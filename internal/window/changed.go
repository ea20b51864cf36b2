package window

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// pin is what --baseline changed:PATH[:REGEX] watches: a file, or those of its lines that match a
// pattern. Typically that is a dependency's pinned version.
type pin struct {
	path  string
	lines *regexp.Regexp // nil for the whole file
}

// parsePin reads PATH[:REGEX]. An empty path or an invalid pattern is a usage error.
func parsePin(argument string) (p pin, err error) {
	name, pattern, _ := strings.Cut(argument, ":")
	p.path = strings.TrimPrefix(path.Clean("/"+name), "/")
	if p.path == "" {
		return p, usage.Errorf("it needs a path from the top of the repository, as in changed:requirements.txt:^torch")
	}
	if pattern != "" {
		p.lines, err = regexp.Compile(pattern)
		if err != nil {
			return p, usage.Errorf("%v; write an RE2 pattern, as in changed:%s:^torch", err, name)
		}
	}
	return p, nil
}

// beforeChange resolves --baseline changed:ARGUMENT to the parent of the last first-parent commit that
// changed the pin. If the pin is as old as the root commit, there is no baseline. It is a usage error
// if the pin never existed, or if the clone lacks the history or the contents to tell.
func (f baselineFinder) beforeChange(ctx context.Context, argument string) (choice, error) {
	p, err := parsePin(argument)
	if err != nil {
		return choice{}, err
	}
	const batch = 64
	for from := f.head.Hash; ; {
		var fileRefs []history.FileRef
		end, err := f.walkFirstParents(ctx, from, func(c *history.Commit) bool {
			fileRefs = append(fileRefs, history.FileRef{Commit: c.Hash, Path: p.path})
			return len(fileRefs) < batch
		})
		if err != nil {
			return choice{}, err
		}
		at, value, err := f.firstDifference(ctx, p, fileRefs)
		switch {
		case errors.Is(err, history.ErrNoContent) && !errors.Is(err, history.ErrBudget):
			return choice{}, usage.Errorf("reading %s: %w; use a clone without --filter, or --source github", p.path, history.ErrNoContent)
		case err != nil:
			return choice{}, err
		case at > 0:
			how := "the commit before " + fileRefs[at-1].Commit.Short() + " changed " + p.path
			return choice{name: fileRefs[at].Commit.Short(), commit: fileRefs[at].Commit, how: how}, nil
		case end == atShallowBoundary:
			return choice{}, usage.Errorf("the last change to %s is %w; %s", p.path, history.ErrShallow, history.Unshallow)
		case end == atRoot:
			return f.neverChanged(p, value)
		}
		from = fileRefs[len(fileRefs)-1].Commit
	}
}

// firstDifference reads the pin in each of fileRefs, which are newest first. It returns the index of
// the first in which the pin has another value, or 0 if there is none, and the value up to there.
func (f baselineFinder) firstDifference(ctx context.Context, p pin, fileRefs []history.FileRef) (at int, value string, err error) {
	files, err := f.source.Files(ctx, fileRefs)
	if err != nil {
		return 0, "", err
	}
	for i, file := range files {
		if i > 0 && file == files[i-1] {
			continue
		}
		next, err := f.valueOf(ctx, p, file)
		if err != nil || i > 0 && next != value {
			return i, value, err
		}
		value = next
	}
	return 0, value, nil
}

// valueOf returns a string that changes whenever the pin does: the file's mode and hash, or its
// matching lines. It is empty if the file does not exist or no line matches.
func (f baselineFinder) valueOf(ctx context.Context, p pin, file history.File) (string, error) {
	switch {
	case !file.Exists():
		return "", nil
	case p.lines == nil:
		return fmt.Sprint(file), nil
	case !file.IsRegular():
		return "", usage.Errorf("%s is no ordinary file, so it has no lines to match; write changed:%[1]s", p.path)
	}
	content, err := f.source.Blob(ctx, file.Hash)
	var matching []byte
	for line := range bytes.Lines(content) {
		line = bytes.TrimRight(line, "\r\n")
		if p.lines.Match(line) {
			matching = append(append(matching, line...), '\n')
		}
	}
	return string(matching), err
}

// neverChanged handles a pin that has had the same value since the root commit. If the pin exists, the
// result is no baseline and a warning. If it never existed, that is a usage error.
func (f baselineFinder) neverChanged(p pin, value string) (choice, error) {
	switch {
	case value != "":
		return choice{warnings: []string{p.path + " has not changed since the first commit, so there is no baseline"}}, nil
	case p.lines != nil:
		return choice{}, usage.Errorf("%s never had a file %s with a line that matches %s; check both with `git grep -E '%[3]s' -- %[2]s`", f.head.Name, p.path, p.lines)
	}
	return choice{}, usage.Errorf("%s never had a file %s; give its path from the top of the repository, as `git ls-files --full-name` prints it", f.head.Name, p.path)
}
