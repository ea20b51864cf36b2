package runner

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// A benchmark can edit or delete its checkout. git status would not tell that from what the build
// did on purpose, and does not watch the build's products. So the files are compared with how
// they were when the build ended.

// clockTick is the longest that a file system's clock usually stands still.
const clockTick = 10 * time.Millisecond

// stamp changes when a file does. The zero stamp stands for a missing file.
type stamp struct {
	inode          uint64
	size, modified int64
	mode           fs.FileMode
}

// stamps are keyed by path.
type stamps map[string]stamp

func stampOf(path string) stamp {
	info, err := os.Lstat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

func stampsOf(paths []string) stamps {
	all := stamps{}
	for _, path := range paths {
		all[path] = stampOf(path)
	}
	return all
}

// firstWritten returns the first path that was created or rewritten since its stamp was taken.
func firstWritten(paths []string, before stamps) string {
	for _, path := range paths {
		now := stampOf(path)
		if now != (stamp{}) && (now.inode != before[path].inode || now.modified != before[path].modified) {
			return path
		}
	}
	return ""
}

// scan stamps every file under dir. Of a .git folder it takes only HEAD, since commands that
// merely read, such as git status, rewrite the index.
func (all stamps) scan(dir string) stamps {
	entries, _ := os.ReadDir(dir) // the files of an unreadable folder count as missing
	for _, entry := range entries {
		path := dir + "/" + entry.Name()
		switch {
		case !entry.IsDir():
			all[path] = stampOf(path)
		case entry.Name() == ".git":
			all[path+"/HEAD"] = stampOf(path + "/HEAD")
		default:
			all.scan(path)
		}
	}
	return all
}

// recordFiles notes the state that each run must start from.
func (c *checkout) recordFiles() {
	c.prepared = stamps{}.scan(c.dir)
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
// Ignored files stay because they are the caches of commands such as cargo bench. It reports
// whether all the prepared files are intact; if not, they must be checked out and built again.
func (c *checkout) undoRun(ctx context.Context) (intact bool, err error) {
	if c.commit == "" {
		return false, nil
	}
	files := stamps{}.scan(c.dir)
	intact = true
	for path, was := range c.prepared {
		now := files[path]
		delete(files, path)
		if now == was {
			continue
		}
		intact = false
		if filepath.Base(filepath.Dir(path)) == ".git" {
			return false, c.empty()
		}
		// A missing file is left alone, as its path may now lead through a link to other files.
		// A changed one is removed, or make would take it for up to date.
		if now != (stamp{}) {
			if err := os.Remove(path); err != nil {
				return false, c.empty()
			}
		}
	}
	c.byRuns = files
	if len(files) == 0 {
		return intact, nil
	}
	for _, dir := range c.repositories {
		untracked, err := c.git.run(ctx, dir, nil, "ls-files", "-z", "--others", "--exclude-standard")
		if err != nil {
			return false, c.empty()
		}
		for _, name := range splitNUL(untracked) {
			path := filepath.Join(dir, name)
			if _, added := c.byRuns[path]; !added {
				continue
			}
			if err := os.Remove(path); err != nil {
				return false, c.empty()
			}
		}
	}
	return intact, nil
}
