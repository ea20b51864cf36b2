package app

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/usage"
)

var leadingHash = regexp.MustCompile(`^([0-9a-fA-F]{7,40})(?:[^0-9A-Za-z]|$)`)

// hashAtStart returns the hash, in lower case, that a name starts with, or "".
func hashAtStart(name string) string {
	if m := leadingHash.FindStringSubmatch(name); m != nil {
		return strings.ToLower(m[1])
	}
	return ""
}

// readMeasured returns the commits that have results.
func (j *Job) readMeasured(ctx context.Context) (measured []listing.Entry, err error) {
	for _, path := range j.Options.Measured {
		j.stage("reading " + path)
		read := j.measuredInFile
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			read = measuredInFolder
		}
		entries, err := read(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("--measured: %w", err)
		}
		measured = append(measured, entries...)
	}
	return measured, nil
}

func (j *Job) measuredInFile(ctx context.Context, path string) (entries []listing.Entry, err error) {
	input, err := j.env.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	content, err := j.env.read(ctx, input, asResults, asListing)
	switch {
	case err != nil:
		return nil, err
	case content.Listing != nil:
		return content.Listing.Entries, nil
	}
	for _, run := range content.Results.Runs {
		if hash := hashAtStart(run.Commit); hash != "" {
			entries = append(entries, listing.Entry{Hash: hash})
		}
	}
	if len(entries) == 0 && len(content.Results.Runs) > 0 {
		return nil, usage.Errorf("%s has results, but no commit hashes; put it in a folder, under a name that starts with its commit's hash", path)
	}
	return entries, nil
}

func measuredInFolder(_ context.Context, path string) (entries []listing.Entry, err error) {
	children, err := os.ReadDir(path)
	for _, child := range children {
		if hash := hashAtStart(child.Name()); hash != "" && holdsResult(filepath.Join(path, child.Name())) {
			entries = append(entries, listing.Entry{Hash: hash})
		}
	}
	return entries, err
}

// holdsResult reports whether a path is, or holds, a file that may be a result. A job that fails
// often leaves an empty one, or only its snapshot of the machine; and what cannot be read is
// no result either. A format that perfprune does not know counts.
func holdsResult(path string) bool {
	const surelyNotEmpty = 64 << 10 // bytes
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return false
	case info.IsDir():
		children, _ := os.ReadDir(path)
		return slices.ContainsFunc(children, func(child fs.DirEntry) bool {
			return !strings.HasPrefix(child.Name(), ".") && holdsResult(filepath.Join(path, child.Name()))
		})
	case !info.Mode().IsRegular() || info.Size() > surelyNotEmpty:
		return info.Mode().IsRegular()
	}
	content, _ := os.ReadFile(path)
	if len(bytes.Trim(content, "[]{} \t\r\n")) == 0 {
		return false
	}
	if file, err := results.Read(path, bytes.NewReader(content)); err == nil {
		return len(file.Runs) > 0
	}
	_, notSnapshot := snapshot.Read(path, bytes.NewReader(content))
	return notSnapshot != nil
}
