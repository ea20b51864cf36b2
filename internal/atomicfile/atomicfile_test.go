package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func existing(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "queue.txt")
	if err := os.WriteFile(path, []byte("old"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func writing(text string, then error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, then)
	}
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	content, _ := os.ReadFile(path)
	info, err := os.Lstat(path)
	if err != nil || string(content) != want || info.Mode() != 0o700 {
		t.Errorf("the file holds %.20q, with %v and error %v", content, info, err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestWriteThroughALinkKeepsLinkAndMode(t *testing.T) {
	path, link := existing(t), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.Symlink(path, link), Write(link, writing("new", nil))); err != nil {
		t.Fatal(err)
	}
	wantFile(t, path, "new")
}

func TestFailureLeavesTheFileWhole(t *testing.T) {
	path := existing(t)
	err := Write(path, writing(strings.Repeat("x", 1<<20), syscall.ENOSPC))
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	wantFile(t, path, "old")
}

func TestPipeIsWrittenTo(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if err := errors.Join(Write(fmt.Sprint("/dev/fd/", w.Fd()), writing("new", nil)), w.Close()); err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(r); err != nil || string(got) != "new" {
		t.Errorf("read %q and error %v", got, err)
	}
}

func TestFailedCheckLeavesTheFile(t *testing.T) {
	path, changed := existing(t), errors.New("changed")
	if err := Update(path, writing("new", nil), func() error { return changed }); !errors.Is(err, changed) {
		t.Errorf("got error %v", err)
	}
	wantFile(t, path, "old")
}

func TestDescriptorIsAddedTo(t *testing.T) {
	path := existing(t)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if err := Write(fmt.Sprint("/dev/fd/", f.Fd()), writing(" and new", nil)); err != nil {
		t.Fatal(err)
	}
	wantFile(t, path, "old and new")
}
