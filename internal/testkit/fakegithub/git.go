package fakegithub

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
)

// repository reads objects through one `git cat-file --batch`. Refs are not cached, so a test
// may go on committing. Its methods panic if git fails, which a Server reports as a violation.
type repository struct {
	dir, defaultBranch string
	commits            sync.Map

	mu      sync.Mutex
	batch   *exec.Cmd
	queries io.WriteCloser
	answers *bufio.Reader
}

type gitObject struct {
	hash    history.Hash
	kind    string
	content []byte
}

func openRepository(dir string) (*repository, error) {
	branch, err := testkit.GitCommand(dir, "symbolic-ref", "HEAD").Output()
	if err != nil {
		return nil, fmt.Errorf("%s is not a git repository with a current branch: %w", dir, err)
	}
	r := &repository{dir: dir, defaultBranch: strings.TrimPrefix(strings.TrimSpace(string(branch)), "refs/heads/")}
	r.batch = testkit.GitCommand(dir, "cat-file", "--batch")
	r.queries, err = r.batch.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := r.batch.StdoutPipe()
	if err != nil {
		return nil, err
	}
	r.answers = bufio.NewReader(answers)
	return r, r.batch.Start()
}

func (r *repository) close() error {
	r.queries.Close()
	return r.batch.Wait()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *repository) run(args ...string) string {
	return string(must(testkit.GitCommand(r.dir, args...).Output()))
}

// object returns nil for an expression that is missing or ambiguous.
func (r *repository) object(expression string) *gitObject {
	if strings.ContainsAny(expression, "\r\n\x00") || strings.Contains(expression, "@{") {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	must(fmt.Fprintln(r.queries, expression))
	header := strings.Fields(must(r.answers.ReadString('\n')))
	size, err := strconv.Atoi(header[len(header)-1])
	if err != nil {
		return nil
	}
	content := make([]byte, size+1)
	must(io.ReadFull(r.answers, content))
	return &gitObject{hashOf(header[0]), header[1], content[:size]}
}

func hashOf(digits string) history.Hash {
	hash, _ := history.ParseHash(digits)
	return hash
}

func (r *repository) ref(fullName string) *gitObject {
	if !strings.HasPrefix(fullName, "refs/") || strings.ContainsAny(fullName, "~^:") {
		return nil
	}
	return r.object(fullName)
}

func (r *repository) refNames(prefix string) []string {
	return strings.Fields(r.run("for-each-ref", "--format=%(refname)", "--", prefix))
}

// commit returns nil if there is none. Like GitHub, it drops a message's final newlines.
func (r *repository) commit(hash history.Hash) *history.Commit {
	if c, known := r.commits.Load(hash); known {
		return c.(*history.Commit)
	}
	o := r.object(hash.String())
	if o == nil || o.kind != "commit" {
		return nil
	}
	header, message, _ := strings.Cut(string(o.content), "\n\n")
	c := &history.Commit{Hash: hash, Message: strings.TrimRight(message, "\n")}
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			c.Tree = hashOf(value)
		case "parent":
			c.Parents = append(c.Parents, hashOf(value))
		case "committer":
			end := strings.LastIndexByte(value, '>')
			c.CommitterEmail = value[strings.IndexByte(value, '<')+1 : end]
			c.Time = time.Unix(must(strconv.ParseInt(strings.Fields(value[end+1:])[0], 10, 64)), 0).UTC()
		}
	}
	r.commits.Store(hash, c)
	return c
}

// log returns the first commits of `git log`, in its order.
func (r *repository) log(start *history.Commit, count int) (commits []*history.Commit) {
	queue, seen := []*history.Commit{start}, map[history.Hash]bool{}
	for len(queue) > 0 && len(commits) < count {
		c := queue[0]
		commits, queue = append(commits, c), queue[1:]
		for _, hash := range c.Parents {
			if parent := r.commit(hash); parent != nil && !seen[hash] {
				seen[hash], queue = true, append(queue, parent)
			}
		}
		slices.SortStableFunc(queue, func(a, b *history.Commit) int { return b.Time.Compare(a.Time) })
	}
	return commits
}

type entry struct {
	name string
	history.File
}

func (r *repository) entries(tree history.Hash) (entries []entry, present bool) {
	o := r.object(tree.String())
	if o == nil || o.kind != "tree" {
		return nil, false
	}
	for rest := o.content; len(rest) > 0; {
		head, tail, _ := bytes.Cut(rest, []byte{0})
		mode, name, _ := strings.Cut(string(head), " ")
		entries = append(entries, entry{name, history.File{Mode: uint32(must(strconv.ParseUint(mode, 8, 32))), Hash: history.Hash(tail)}})
		rest = tail[len(tree):]
	}
	return entries, true
}

// file returns the zero File if the commit has nothing at path.
func (r *repository) file(c *history.Commit, path string) history.File {
	file := history.File{Hash: c.Tree}
	for name := range strings.SplitSeq(path, "/") {
		entries, _ := r.entries(file.Hash)
		i := slices.IndexFunc(entries, func(e entry) bool { return e.name == name })
		if i < 0 {
			return history.File{}
		}
		file = entries[i].File
	}
	return file
}
