package atomicfile

import (
	"errors"
	"os"
	"sync"
)

// pending records the temporary files of the writes in progress, so that AbandonAll can delete
// them.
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

// createTemporary creates a new file and registers it, so that removeTemporary or AbandonAll will
// delete it. It fails once AbandonAll has been called.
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
