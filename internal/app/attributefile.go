package app

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/usage"
)

// readFile takes a damaged file for a failed run if it was found in a folder, where one crash
// would otherwise stop every later report.
func (r *resultReader) readFile(ctx context.Context, place resultPlace, label string, inFolder bool) error {
	key := resultPlace{path: filepath.Clean(place.path), commit: place.commit}
	if r.seen[key] {
		return nil // it would pass for a repeat
	}
	r.seen[key] = true
	input, err := r.job.env.Open(ctx, place.path)
	if err != nil {
		return err
	}
	defer input.Close()
	content, err := r.job.env.read(ctx, input, asResults, asSnapshot)
	switch unrecognized := errors.Is(err, snapshot.ErrUnrecognized); {
	case unrecognized && inFolder:
		r.unread = append(r.unread, input.Name)
	case unrecognized:
		_, err = r.job.env.read(ctx, input, asResults) // its message lists the formats
		return err
	case usage.Is(err) && inFolder && !errors.Is(err, results.ErrTooLarge):
		r.warnf("%v; it counts as a failed run", err)
	case err != nil:
		return err
	case content.Results != nil:
		return r.addResults(place, label, inFolder, content.Results)
	case place.commit == "" && content.Environment.Commit == "":
		return noCommit(place.path)
	}
	if content.Environment != nil {
		place.commit = cmp.Or(place.commit, content.Environment.Commit)
	}
	r.add(place, label, inFolder, attribute.Measurement{Environment: content.Environment})
	return ctx.Err()
}

func noCommit(path string) error {
	return usage.Errorf("%s does not say which commit it is of; write REV=%[1]s, as in HEAD=%[1]s", path)
}

// addResults lets a history name its own commits, wherever it lies.
func (r *resultReader) addResults(place resultPlace, label string, inFolder bool, file *results.File) error {
	r.warnings = append(r.warnings, file.Warnings...)
	if place.commit != "" && len(file.Runs)+len(file.Failed) <= 1 {
		var m attribute.Measurement
		if len(file.Runs) == 1 {
			m.Metrics = file.Runs[0].Metrics
		}
		r.add(place, label, inFolder, m)
		return nil
	}
	if place.named && !inFolder {
		return usage.Errorf("%s has the results of several commits; name it without %s=", place.path, place.commit)
	}
	for _, commit := range file.Failed {
		r.add(resultPlace{path: place.path, commit: commit}, "", false, attribute.Measurement{})
	}
	for _, run := range file.Runs {
		if run.Commit == "" && place.commit == "" {
			return noCommit(place.path)
		}
		r.add(resultPlace{path: place.path, commit: cmp.Or(run.Commit, place.commit)}, "", false, attribute.Measurement{Metrics: run.Metrics})
	}
	return nil
}

func (r *resultReader) add(place resultPlace, label string, inFolder bool, m attribute.Measurement) {
	m.Commit, m.Named, m.File = place.commit, place.named, place.path
	entry, inner, _ := strings.Cut(label, "/")
	r.files = append(r.files, resultFile{m, entry, strings.Trim(path.Clean("/"+inner), "/"), inFolder})
}
