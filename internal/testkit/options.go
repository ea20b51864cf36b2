package testkit

import (
	"maps"
	"strings"
	"testing"
	"time"
)

type file struct {
	mode    uint32
	content string
}

// tree holds a commit's files by path.
type tree map[string]file

// merged returns t with the changes from base to theirs.
func (t tree) merged(base, theirs tree) tree {
	result := tree{}
	maps.Copy(result, t)
	for path, f := range theirs {
		if base[path] != f {
			result[path] = f
		}
	}
	for path := range base {
		if _, kept := theirs[path]; !kept {
			delete(result, path)
		}
	}
	return result
}

// draft is a commit that options are being applied to.
type draft struct {
	t         testing.TB
	files     tree
	date      time.Time
	committer string
}

// Option sets a commit's files, date or committer.
type Option func(*draft)

// Write sets a file's contents.
func Write(path, content string) Option {
	return func(d *draft) { d.files[path] = file{max(d.files[path].mode, 0o100644), content} }
}

// Replace changes the first occurrence of a text in a file, which must have it.
func Replace(path, before, after string) Option {
	return func(d *draft) {
		f := d.files[path]
		if !strings.Contains(f.content, before) {
			d.t.Fatalf("%s does not contain %q", path, before)
		}
		d.files[path] = file{f.mode, strings.Replace(f.content, before, after, 1)}
	}
}

// Remove deletes a file.
func Remove(path string) Option {
	return func(d *draft) { delete(d.files, path) }
}

// Chmod sets a file's git mode, such as 0o100755.
func Chmod(path string, mode uint32) Option {
	return func(d *draft) { d.files[path] = file{mode, d.files[path].content} }
}

// Empty changes nothing.
func Empty() Option { return func(*draft) {} }

// Dated sets the commit's dates, whatever the repository's clock says.
func Dated(date time.Time) Option {
	return func(d *draft) { d.date = date }
}

// ByGitHub makes GitHub the committer, as for a squash merge made on its site.
func ByGitHub() Option {
	return func(d *draft) { d.committer = "noreply@github.com" }
}
