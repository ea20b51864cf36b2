package atomicfile

import (
	"errors"
	"os"
	"sync"
)

// pending is the temporary files that are being written.
var pending = struct {
	sync.Mutex
	paths     map[string]bool
	abandoned bool
}{paths: map[string]bool{}}

// AbandonAll deletes the temporary files of all writes in progress, and makes those writes and
// later ones fail. It is for a process that is about to exit without waiting for them.
func AbandonAll() {
	pending.Lock()
	defer pending.Unlock()
	pending.abandoned = true
	for path := range pending.paths {
		_ = os.Remove(path) // it may have been renamed already
	}
}

// createTemporary creates a file that removeTemporary or AbandonAll will delete.
func createTemporary(path string) (*os.File, error) {
	pending.Lock()
	defer pending.Unlock()
	if pending.abandoned {
		return nil, errors.New("interrupted")
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		pending.paths[path] = true
	}
	return f, err
}

func removeTemporary(path string) {
	pending.Lock()
	defer pending.Unlock()
	_ = os.Remove(path) // it is gone if it was renamed
	delete(pending.paths, path)
}
