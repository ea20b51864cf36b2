package pack

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
)

// maxOpenFiles is well below the usual limits of 256 and 1,024 descriptors for a process.
const maxOpenFiles = 128

// filePool limits how many files are open at once, by closing the least recently used.
type filePool struct {
	open  []*file
	clock uint64 // counts reads
}

// file is a read-only file that its pool may close. The next read opens it again.
type file struct {
	pool     *filePool
	path     string
	info     fs.FileInfo // from when it was first opened
	handle   *os.File    // nil while closed
	lastUsed uint64
	// replaced says that the file could not be opened again, as a repack has deleted or rewritten it.
	replaced bool
}

func (pool *filePool) openFile(path string) (*file, error) {
	f := &file{pool: pool, path: path}
	return f, f.open()
}

// open opens the file, first closing the least recently used one if the pool is full. A file that has
// been replaced since it was first opened counts as missing.
func (f *file) open() error {
	if len(f.pool.open) == maxOpenFiles {
		slices.MinFunc(f.pool.open, func(a, b *file) int { return cmp.Compare(a.lastUsed, b.lastUsed) }).close()
	}
	handle, err := os.Open(f.path)
	if err != nil {
		return err
	}
	info, err := handle.Stat()
	if err == nil && f.info != nil && !os.SameFile(info, f.info) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return errors.Join(err, handle.Close())
	}
	f.handle, f.info, f.lastUsed = handle, info, f.pool.clock
	f.pool.open = append(f.pool.open, f)
	return nil
}

// ReadAt implements io.ReaderAt.
func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	if f.handle == nil {
		if err := f.open(); err != nil {
			f.replaced = errors.Is(err, fs.ErrNotExist)
			return 0, err
		}
	}
	f.pool.clock++
	f.lastUsed = f.pool.clock
	return f.handle.ReadAt(p, offset)
}

func (f *file) close() {
	if f.handle != nil {
		_ = f.handle.Close() // it was only read
		f.handle = nil
		f.pool.open = slices.DeleteFunc(f.pool.open, func(other *file) bool { return other == f })
	}
}
