package runner

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A benchmark can edit or delete its checkout. git status would not tell that from what the build
// did on purpose, and does not watch the build's products. So the files are compared with how
// they were when the build ended.

// clockTick is the longest that a file system's clock usually stands still.
const clockTick = 10 * time.Millisecond

// stamp is the metadata by which a change to a file is detected. The zero stamp stands for a
// missing file.
type stamp struct {
	inode                uint64
	size, modified, mode int64
}

// stamps are keyed by path.
type stamps map[string]stamp

func stampOf(path string) stamp { return stampAt(unix.AT_FDCWD, path) }

// stampAt returns the stamp of a file, named relative to an open folder. That is faster than
// looking up its whole path.
func stampAt(folder int, name string) stamp {
	var info unix.Stat_t
	if err := unix.Fstatat(folder, name, &info, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stamp{}
	}
	s := stamp{info.Ino, info.Size, info.Mtim.Nano(), int64(info.Mode)}
	if s.isDir() {
		return stamp{mode: s.mode} // its files have stamps of their own
	}
	return s
}

func (s stamp) isDir() bool { return s.mode&unix.S_IFMT == unix.S_IFDIR }

func stampsOf(paths []string) stamps {
	all := stamps{}
	for _, path := range paths {
		all[path] = stampOf(path)
	}
	return all
}

// firstWritten returns the first path that was created or rewritten since its stamp was taken, or
// "".
func firstWritten(paths []string, before stamps) string {
	for _, path := range paths {
		now := stampOf(path)
		if now != (stamp{}) && (now.inode != before[path].inode || now.modified != before[path].modified) {
			return path
		}
	}
	return ""
}

// scan returns the stamps of all files and folders in the checkout, which it reads in parallel. Of
// a .git folder it takes only HEAD, since commands that merely read, such as git status, rewrite
// the index.
func (c *checkout) scan() stamps {
	all := make(stamps, len(c.prepared)+len(c.byRuns))
	var mu sync.Mutex
	var folders sync.WaitGroup
	turns := make(chan struct{}, runtime.GOMAXPROCS(0))
	var visit func(dir string)
	visit = func(dir string) {
		turns <- struct{}{}
		names, found := stampFolder(dir)
		<-turns
		mu.Lock()
		defer mu.Unlock()
		for i, name := range names {
			path := dir + "/" + name
			all[path] = found[i]
			switch {
			case !found[i].isDir():
			case name == ".git":
				all[path+"/HEAD"] = stampOf(path + "/HEAD")
			default:
				folders.Go(func() { visit(path) })
			}
		}
	}
	visit(c.dir)
	folders.Wait()
	return all
}

// stampFolder returns the names and stamps of a folder's entries, or none if it cannot be read.
func stampFolder(dir string) (names []string, found []stamp) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil
	}
	folder := os.NewFile(uintptr(fd), dir)
	defer folder.Close()
	names, _ = folder.Readdirnames(0)
	found = make([]stamp, len(names))
	for i, name := range names {
		found[i] = stampAt(fd, name)
	}
	return names, found
}

// recordFiles saves the stamps of the checked-out and built files in c.prepared, so that undoRun
// can detect changes to them. It may sleep for up to one clockTick.
func (c *checkout) recordFiles() {
	c.prepared = c.scan()
	var newest int64
	for path, now := range c.prepared {
		newest = max(newest, now.modified)
		if c.byRuns[path] == now {
			delete(c.prepared, path)
		}
	}
	// An edit in the same tick of the clock as the last write could leave the stamp unchanged.
	time.Sleep(min(clockTick, time.Until(time.Unix(0, newest).Add(clockTick))))
}

// undoRun removes the files that a run changed, and those that it added unless git ignores them.
// Ignored files stay because they are the caches of commands such as cargo bench. If it cannot
// clean up, it deletes the whole checkout. It reports whether all the prepared files are intact; if
// not, they must be checked out and built again.
func (c *checkout) undoRun(ctx context.Context) (intact bool, err error) {
	if c.commit == "" {
		return false, nil
	}
	files := c.scan()
	intact = true
	for path, was := range c.prepared {
		now := files[path]
		delete(files, path)
		if now == was {
			continue
		}
		intact = false
		if filepath.Base(filepath.Dir(path)) == ".git" {
			return false, c.remove()
		}
		// A missing file is left alone, as its path may now lead through a link to other files.
		// A changed one is removed, or make would take it for up to date.
		if now != (stamp{}) {
			if err := os.Remove(path); err != nil {
				return false, c.remove()
			}
		}
	}
	if err := c.removeAdded(ctx, files); err != nil {
		return false, c.remove()
	}
	return intact, nil
}

// removeAdded runs git clean on the files and folders that the last run added, and records in
// c.byRuns those that remain because git ignores them. Unprepared has everything in the checkout
// that neither git nor the build wrote.
func (c *checkout) removeAdded(ctx context.Context, unprepared stamps) error {
	isNew := func(path string) bool { return unprepared[path] != stamp{} && c.byRuns[path] == stamp{} }
	pathspecs := map[string][]string{} // by repository
	for path := range unprepared {
		if !isNew(path) || isNew(filepath.Dir(path)) {
			continue
		}
		for _, dir := range slices.Backward(c.repositories) { // a submodule comes after its parent
			if name, ok := strings.CutPrefix(path, dir+"/"); ok {
				pathspecs[dir] = append(pathspecs[dir], ":(literal)"+name)
				break
			}
		}
	}
	for dir, all := range pathspecs {
		for some := range slices.Chunk(all, 500) { // a command line has a limit
			if _, err := c.git.run(ctx, dir, nil, append([]string{"clean", "-ffdq", "--"}, some...)...); err != nil {
				return err
			}
		}
	}
	maps.DeleteFunc(unprepared, func(path string, _ stamp) bool { return isNew(path) && stampOf(path) == stamp{} })
	c.byRuns = unprepared
	return nil
}
