//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/testkit"
)

// Every generated history ends at tipDate, with a commit each ten minutes before it. It has a
// release windowSize commits before its tip, and then one each releaseEvery commits.
const (
	commitEvery  = 10 * time.Minute
	windowSize   = 100
	releaseEvery = 1000
)

var tipDate = time.Date(2025, 9, 1, 12, 0, 0, 0, time.UTC)

// importer writes the input of git fast-import. Commits are numbered from 1 to total.
type importer struct {
	io.Writer
	total int
}

// commit starts a commit, whose files follow. A parent of 0 is none.
func (im importer) commit(n int, message string, parent, merged int) {
	fmt.Fprintf(im, "commit refs/heads/main\nmark :%d\ncommitter %s\ndata %d\n%s\n", n, im.identity(n), len(message), message)
	if parent > 0 {
		fmt.Fprintf(im, "from :%d\n", parent)
	}
	if merged > 0 {
		fmt.Fprintf(im, "merge :%d\n", merged)
	}
}

func (im importer) file(path, content string) {
	fmt.Fprintf(im, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
}

// tagIfDue gives a release an annotated tag.
func (im importer) tagIfDue(n int) {
	if (im.total-n)%releaseEvery == windowSize {
		fmt.Fprintf(im, "tag v1.%d\nfrom :%d\ntagger %s\ndata 7\nRelease\n", n/releaseEvery, n, im.identity(n))
	}
}

func (im importer) identity(n int) string {
	return fmt.Sprintf("Dev <dev@example.com> %d +0000", tipDate.Add(-time.Duration(im.total-n)*commitEvery).Unix())
}

// shape is a kind of history.
type shape struct {
	name  string
	write func(importer)
	// repack gives the pack a real clone's deltas. That would take too long for a million commits.
	repack bool
}

var (
	linear  = shape{name: "linear", write: writeLinear}
	merges  = shape{name: "merges", write: writeMerges}
	project = shape{name: "project", write: writeProject, repack: true}
)

// repository returns a bare repository with that many commits, and packed refs as in a clone.
func (b *bench) repository(s shape, commits int) (string, error) {
	return b.cached(fmt.Sprintf("%s-%d.git", s.name, commits), func(dir string) error {
		if _, err := git(b.cache, "init", "--quiet", "--bare", "--initial-branch=main", dir); err != nil {
			return err
		}
		if err := fastImport(dir, s, commits); err != nil {
			return err
		}
		_, err := git(dir, "pack-refs", "--all")
		if err == nil && s.repack {
			_, err = git(dir, "repack", "-adfq")
		}
		return err
	})
}

func fastImport(dir string, s shape, commits int) error {
	cmd := testkit.GitCommand(dir, "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet")
	cmd.Stderr = os.Stderr
	// glibc would otherwise hand zlib's memory back to the system after each object.
	cmd.Env = append(cmd.Env, "MALLOC_TRIM_THRESHOLD_=100000000")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	buffer := bufio.NewWriter(stdin)
	s.write(importer{buffer, commits})
	return errors.Join(buffer.Flush(), stdin.Close(), cmd.Wait())
}

// smallChange rewrites one of a few small files, so that no commit undoes another.
func (im importer) smallChange(n int) {
	im.file(fmt.Sprintf("part%d.c", n%20), fmt.Sprintf("int version = %d;\n", n))
}

func writeLinear(im importer) {
	for n := 1; n <= im.total; n++ {
		im.commit(n, fmt.Sprintf("Speed up part %d (#%d)", n%20, n), n-1, 0)
		im.smallChange(n)
		im.tagIfDue(n)
	}
}

// writeMerges merges branches of three commits, each of which forks before the five merges
// that come before its own. So no commit divides the history in two.
func writeMerges(im importer) {
	const period, overlap = 4, 5
	for n := 1; n <= im.total; n++ {
		switch n % period {
		case 0:
			im.commit(n, fmt.Sprintf("Merge pull request #%d from dev/topic", n/period), max(1, n-period), n-1)
			for merged := n - period + 1; merged < n; merged++ {
				im.smallChange(merged)
			}
			im.tagIfDue(n)
		case 1:
			im.commit(n, fmt.Sprintf("Start on part %d", n%20), max(min(1, n-1), n-1-overlap*period), 0)
			im.smallChange(n)
		default:
			im.commit(n, fmt.Sprintf("Go on with part %d", n%20), n-1, 0)
			im.smallChange(n)
		}
	}
}

// writeProject stands in for a real Python project: 600 files of 400 lines, of which a commit
// edits up to eight. One commit in a hundred reverts the one before it.
func writeProject(im importer) {
	const fileCount, lineCount, revertEvery = 600, 400, 100
	random := rand.New(rand.NewPCG(1, 2))
	newLine := func() string {
		return fmt.Sprintf("    value_%d = compute(value_%d, scale=%d)\n", random.IntN(1e3), random.IntN(1e3), random.IntN(1e6))
	}
	path := func(file int) string {
		return fmt.Sprintf("%s/area%d/module%d.py", []string{"src", "src", "tests", "docs"}[file%4], file%13, file)
	}
	files := make([][]string, fileCount)
	im.commit(1, "Start", 0, 0)
	for file := range files {
		for range lineCount {
			files[file] = append(files[file], newLine())
		}
		im.file(path(file), strings.Join(files[file], ""))
	}
	var before map[int][]string // the files that the last commit changed, as they were
	for n := 2; n <= im.total; n++ {
		subject, changed := fmt.Sprintf(`Revert "Tune the kernel (#%d)"`, n-1), before
		if n%revertEvery != revertEvery/2 {
			subject, changed = "Tune the kernel", map[int][]string{}
			for range 1 + random.IntN(8) {
				file := random.IntN(1 + random.IntN(fileCount)) // some files change far more often
				changed[file] = append([]string(nil), files[file]...)
				for at, left := random.IntN(lineCount), random.IntN(30); at < lineCount && left >= 0; at, left = at+1, left-1 {
					changed[file][at] = newLine()
				}
			}
		}
		im.commit(n, fmt.Sprintf("%s (#%d)", subject, n), n-1, 0)
		before = map[int][]string{}
		for file, content := range changed {
			before[file], files[file] = files[file], content
			im.file(path(file), strings.Join(content, ""))
		}
		im.tagIfDue(n)
	}
}
