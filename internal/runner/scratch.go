package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
)

const scratchPrefix = "perfprune-checkouts-"

var scratchName = regexp.MustCompile(`^` + scratchPrefix + `[0-9]+$`)

// scratch is a job's temporary folder. The job holds a lock on it, which the kernel releases when
// the job ends in any way. So a scratch folder that can be locked has been abandoned.
type scratch struct {
	dir  string
	lock *os.File
}

// openScratch removes the abandoned scratch folders in parent, and makes a new one there.
func openScratch(parent string) (*scratch, error) {
	parent, err := realPath(parent)
	if err != nil {
		return nil, fmt.Errorf("cannot use the temporary folder (set TMPDIR to another): %w", err)
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !scratchName.MatchString(entry.Name()) {
			continue
		}
		abandoned, err := lockScratch(filepath.Join(parent, entry.Name()))
		if err == nil {
			_ = abandoned.close() // what cannot be removed does not stop this job
		}
	}
	// Another job can take the new folder for abandoned before it is locked, so try a few times.
	for range 5 {
		var dir string
		dir, err = os.MkdirTemp(parent, scratchPrefix)
		if err != nil {
			break
		}
		var s *scratch
		s, err = lockScratch(dir)
		if err == nil {
			return s, nil
		}
		_ = os.Remove(dir)
	}
	return nil, fmt.Errorf("cannot make a scratch folder in %s (set TMPDIR to another folder): %w", parent, err)
}

// lockScratch takes an exclusive lock on a folder. It fails at once if another job holds the lock,
// or if the folder belongs to another user.
func lockScratch(dir string) (*scratch, error) {
	lock, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	info, err := os.Lstat(dir) // the lock's previous holder may have removed it
	if err == nil && int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		err = fmt.Errorf("%s belongs to another user", dir)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &scratch{dir: dir, lock: lock}, nil
}

func (s *scratch) close() error {
	defer s.lock.Close()
	return removeAll(s.dir)
}

// removeAll is os.RemoveAll that also removes read-only folders, such as Go's module cache.
func removeAll(path string) error {
	if err := os.RemoveAll(path); err == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// realPath returns an absolute path without symbolic links.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
