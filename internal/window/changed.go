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

// pin is a file, or the lines of it that match a pattern, whose last change sets a baseline.
type pin struct {
	path  string
	lines *regexp.Regexp // nil for the whole file
}

func parsePin(argument string) (p pin, err error) {
	name, pattern, _ := strings.Cut(argument, ":")
	if p.path = strings.TrimPrefix(path.Clean("/"+name), "/"); p.path == "" {
		return p, usage.Errorf("it needs a path from the top of the repository, as in changed:requirements.txt:^torch")
	}
	if pattern != "" {
		if p.lines, err = regexp.Compile(pattern); err != nil {
			return p, usage.Errorf("%v; write an RE2 pattern, as in changed:%s:^torch", err, name)
		}
	}
	return p, nil
}

// beforeChange returns the parent of the last first-parent commit that changed the pin, or nil
// if that is the root.
func (w *Window) beforeChange(ctx context.Context, argument string) (*Baseline, error) {
	p, err := parsePin(argument)
	if err != nil {
		return nil, err
	}
	const batch = 64
	for from := w.Head.Hash; ; {
		var places []history.Place
		end, err := w.walkFirstParents(ctx, from, func(c *history.Commit) bool {
			places = append(places, history.Place{Commit: c.Hash, Path: p.path})
			return len(places) < batch
		})
		if err != nil {
			return nil, err
		}
		at, value, err := w.firstDifference(ctx, p, places)
		switch {
		case errors.Is(err, history.ErrNoContent):
			return nil, usage.Errorf("reading %s: %w; use a clone without --filter, or --source github", p.path, history.ErrNoContent)
		case err != nil:
			return nil, err
		case at > 0:
			how := "the commit before " + places[at-1].Commit.Short() + " changed " + p.path
			return &Baseline{Ref: history.Ref{Name: places[at].Commit.Short(), Hash: places[at].Commit}, How: how}, nil
		case end == atShallowEdge:
			return nil, usage.Errorf("the last change to %s is %w; %s", p.path, history.ErrBeyondEdge, history.Unshallow)
		case end == atRoot:
			return nil, w.neverChanged(p, value)
		}
		from = places[len(places)-1].Commit
	}
}

// firstDifference returns the first place at which the pin differs from the one before, or 0,
// and its value until then.
func (w *Window) firstDifference(ctx context.Context, p pin, places []history.Place) (at int, value string, err error) {
	files, err := w.source.Files(ctx, places)
	if err != nil {
		return 0, "", err
	}
	for i, f := range files {
		if i > 0 && f == files[i-1] {
			continue
		}
		next, err := w.valueOf(ctx, p, f)
		if err != nil || i > 0 && next != value {
			return i, value, err
		}
		value = next
	}
	return 0, value, nil
}

// valueOf returns what must stay equal for the pin to be unchanged. It is empty if there is no pin.
func (w *Window) valueOf(ctx context.Context, p pin, f history.File) (string, error) {
	switch {
	case !f.Exists():
		return "", nil
	case p.lines == nil:
		return fmt.Sprint(f), nil
	case !f.IsRegular():
		return "", usage.Errorf("%s is no ordinary file, so it has no lines to match; write changed:%[1]s", p.path)
	}
	content, err := w.source.Blob(ctx, f.Hash)
	var matching []byte
	for line := range bytes.Lines(content) {
		if line = bytes.TrimRight(line, "\r\n"); p.lines.Match(line) {
			matching = append(append(matching, line...), '\n')
		}
	}
	return string(matching), err
}

// neverChanged is no error if the pin has been there since the root commit: all history is then recent.
func (w *Window) neverChanged(p pin, value string) error {
	switch {
	case value != "":
		w.warnf("%s has not changed since the first commit, so there is no baseline", p.path)
		return nil
	case p.lines != nil:
		return usage.Errorf("%s never had a file %s with a line that matches %s; check both with `git grep -E '%[3]s' -- %[2]s`", w.Head.Name, p.path, p.lines)
	}
	return usage.Errorf("%s never had a file %s; give its path from the top of the repository, as `git ls-files --full-name` prints it", w.Head.Name, p.path)
}
