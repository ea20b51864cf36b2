// Package store keeps the runs and findings of `perfprune run` in a folder. docs/store.md describes
// the format, which every later release must be able to open.
//
// Each job writes one file under a name of its own and never touches another's, so jobs need no
// lock, and two copies of a store are merged by taking the union of their files. The package
// imports the definitions of runs and findings, and knows nothing of how they are made.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfprune/perfprune/internal/atomicfile"
	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/usage"
)

// The names at the top of a store.
const (
	MarkerFile = "perfprune-store.json"
	ReadmeFile = "README.md"
	JobsFolder = "jobs"
	logsFolder = "logs"
)

// DefaultFolder is the store's name at the top of the work tree.
const DefaultFolder = ".perfprune"

// version is the format that this release writes, and the newest that it reads.
const version = 1

const readme = `# Benchmark results

` + "`perfprune run`" + ` keeps its runs and findings here, in one file for each job under jobs/.
` + "`perfprune attribute`" + ` and ` + "`perfprune prune --measured`" + ` read them.
`

// Store is the content of a store's folder at the time when it was opened.
type Store struct {
	Dir string
	// Jobs are ordered by the time at which they started.
	Jobs []*Job
	// Warnings name the files that could not be read.
	Warnings []string
}

// Is reports whether a folder is a store.
func Is(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, MarkerFile))
	return err == nil
}

// Create makes a folder a store, by writing the marker, a .gitignore and a README, unless it is one
// already. It creates the folder if need be, and refuses one that holds anything else.
func Create(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return usage.Errorf("the store %s is a file; give --store a folder", dir)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("creating the store: %w", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil || Is(dir) { // checked after the listing, as another job may be creating it now
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name != ".gitkeep" && name != ".DS_Store" && !atomicfile.IsTemporary(name) {
			return usage.Errorf("%s is not a perfprune store, and is not empty (it has %s); give --store a new or empty folder", dir, name)
		}
	}
	ignored := logsFolder + "/\n"
	if filepath.Base(dir) == DefaultFolder {
		ignored = "*\n"
	}
	for _, file := range [][2]string{
		{MarkerFile, fmt.Sprintf("{\"version\": %d}\n", version)},
		{".gitignore", ignored},
		{ReadmeFile, readme},
	} {
		if err := writeFile(filepath.Join(dir, file[0]), []byte(file[1])); err != nil {
			return err
		}
	}
	return nil
}

// CheckMarker returns an error unless the content of a MarkerFile names a format that this release
// reads. The name of the store is for messages.
func CheckMarker(name string, content []byte) error {
	var marker struct{ Version int }
	if err := json.Unmarshal(content, &marker); err != nil || marker.Version < 1 {
		return usage.Errorf(`the store %s has a damaged %s; it should read {"version": %d}`, name, MarkerFile, version)
	}
	if marker.Version > version {
		return usage.Errorf("the store %s has format version %d, and this perfprune reads up to %d; upgrade perfprune", name, marker.Version, version)
	}
	return nil
}

// Open reads all the jobs of a store. A job file that cannot be parsed is left out, with a warning.
func Open(dir string) (*Store, error) {
	marker, err := os.ReadFile(filepath.Join(dir, MarkerFile))
	if err != nil {
		return nil, fmt.Errorf("opening the store: %w", err)
	}
	if err := CheckMarker(dir, marker); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(dir, JobsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("opening the store: %w", err)
	}
	s := &Store{Dir: dir}
	for _, entry := range entries {
		id, isJob := strings.CutSuffix(entry.Name(), ".json")
		if !isJob || !entry.Type().IsRegular() {
			continue
		}
		path := filepath.Join(dir, JobsFolder, entry.Name())
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("opening the store: %w", err)
		}
		job, err := decodeJob(id, content)
		if err != nil {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s is damaged, so its runs and findings are ignored (%v); restore or delete it", path, err))
			continue
		}
		s.Jobs = append(s.Jobs, job)
	}
	return s, nil
}

// Findings returns the current revision of every finding, in the order in which they were first stored.
func (s *Store) Findings() []*finding.Finding {
	var all []*finding.Finding
	index := map[string]int{}
	for _, job := range s.Jobs {
		for _, f := range job.Findings {
			i, known := index[f.ID]
			switch {
			case !known:
				index[f.ID] = len(all)
				all = append(all, f)
			case f.Revision >= all[i].Revision:
				all[i] = f
			}
		}
	}
	return all
}

// removeOldLogs deletes the logs of all but the newest jobs. Logs are a convenience, so a failure is ignored.
func (s *Store) removeOldLogs() {
	const jobsWithLogs = 20
	oldestFirst, _ := os.ReadDir(filepath.Join(s.Dir, logsFolder))
	for _, entry := range oldestFirst[:max(0, len(oldestFirst)-jobsWithLogs)] {
		_ = os.RemoveAll(filepath.Join(s.Dir, logsFolder, entry.Name()))
	}
}

func writeFile(path string, content []byte) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
