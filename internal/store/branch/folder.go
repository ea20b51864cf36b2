package branch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/atomicfile"
	"github.com/perfprune/perfprune/internal/store"
)

// syncedFile lists each job file's hash as of the last pull or push. A file with another hash has
// been written here since, and must be pushed. Any other file follows the branch, so that jobs
// which a user deletes there do not come back.
const syncedFile = "synced.json"

var jobFileName = regexp.MustCompile(`^\w[\w.-]*\.json$`)

// hashes has the git blob hashes of job files, by file name.
type hashes map[string]string

func hashOf(content []byte) string {
	return plumbing.ComputeHash(plumbing.BlobObject, content).String()
}

// folder is the local store, locked against other transfers. Jobs may still write their own files.
type folder struct {
	dir    string
	lock   *os.File
	synced hashes
}

// lockFolder waits for an exclusive lock on dir, and reads the list of files that are known to be on
// the branch.
func lockFolder(ctx context.Context, dir string) (*folder, error) {
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	// Any other error means a file system without locks, where a single job is still safe.
	for errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), lock.Close())
		case <-time.After(20 * time.Millisecond):
		}
	}
	// Without a readable list, every file counts as written here, and nothing is lost.
	var synced hashes
	content, _ := os.ReadFile(filepath.Join(dir, syncedFile))
	_ = json.Unmarshal(content, &synced)
	return &folder{dir: dir, lock: lock, synced: synced}, nil
}

func (f *folder) unlock() { _ = f.lock.Close() }

func (f *folder) jobPath(name string) string { return filepath.Join(f.dir, store.JobsFolder, name) }

// eachJob calls visit with every job file, except those that have changed here and are not valid
// JSON.
func (f *folder) eachJob(visit func(name string, content []byte)) error {
	entries, err := os.ReadDir(f.jobPath(""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !jobFileName.MatchString(entry.Name()) {
			continue
		}
		content, err := os.ReadFile(f.jobPath(entry.Name()))
		if err != nil {
			return err
		}
		// A machine that lost power may have left a copy empty. That must not replace the original.
		if hashOf(content) == f.synced[entry.Name()] || json.Valid(content) {
			visit(entry.Name(), content)
		}
	}
	return nil
}

// changedJobs returns the contents of the job files that have been written here and not pushed.
func (f *folder) changedJobs() (map[string][]byte, error) {
	changed := map[string][]byte{}
	return changed, f.eachJob(func(name string, content []byte) {
		if hashOf(content) != f.synced[name] {
			changed[name] = content
		}
	})
}

// merge updates the folder to match the branch, whose job files remote lists and read returns. It
// downloads new and changed files, and deletes those that the branch no longer has. Files with
// local changes that have not been pushed are left alone.
func (f *folder) merge(remote hashes, read func(plumbing.Hash) ([]byte, error)) error {
	local := hashes{}
	if err := f.eachJob(func(name string, content []byte) { local[name] = hashOf(content) }); err != nil {
		return err
	}
	if err := os.MkdirAll(f.jobPath(""), 0o777); err != nil {
		return err
	}
	for name, hash := range remote {
		if local[name] == hash || local[name] != "" && local[name] != f.synced[name] {
			continue
		}
		content, err := read(plumbing.NewHash(hash))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		// These copies can be fetched again, so they are not flushed to disk one by one.
		temporary := filepath.Join(f.dir, "download.tmp")
		if err := os.WriteFile(temporary, content, 0o666); err != nil {
			return err
		}
		if err := os.Rename(temporary, f.jobPath(name)); err != nil {
			return err
		}
	}
	for name, hash := range local {
		if remote[name] == "" && hash == f.synced[name] {
			if err := os.Remove(f.jobPath(name)); err != nil {
				return err
			}
		}
	}
	return f.saveSynced(remote)
}

// markSynced records that these job files have been pushed.
func (f *folder) markSynced(pushed map[string][]byte) error {
	synced := hashes{}
	maps.Copy(synced, f.synced)
	for name, content := range pushed {
		synced[name] = hashOf(content)
	}
	return f.saveSynced(synced)
}

func (f *folder) saveSynced(synced hashes) error {
	f.synced = synced
	return atomicfile.Write(filepath.Join(f.dir, syncedFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(synced) })
}
