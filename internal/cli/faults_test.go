//go:build unix

package cli_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/testkit"
)

// scene is a user's folder, with nightly.log and an earlier report.json, beside a repository
// of loose objects. The folder is also where temporary files go.
type scene struct {
	*testing.T
	repo     *testkit.Repo
	dir, log string
	files    map[string]string
}

// bothFiles makes prune replace each of the user's files.
var bothFiles = []string{"nightly.log", "--write", "--output", "report.json"}

func newScene(t *testing.T) *scene {
	t.Parallel()
	s := &scene{T: t, repo: testkit.Example(t), dir: t.TempDir()}
	s.log = exampleLog(s.repo)
	s.files = map[string]string{"nightly.log": s.log, "report.json": "{}\n"}
	for name, content := range s.files {
		must(t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o644))
	}
	return s
}

// run is a perfprune process.
type run struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (s *scene) command(args ...string) *run {
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute) // a hang fails, and does not last
	s.Cleanup(cancel)
	r := &run{Cmd: exec.CommandContext(ctx, args[0], args[1:]...)}
	r.Dir, r.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + s.dir}
	r.Stdout, r.Stderr = &r.stdout, &r.stderr
	return r
}

func (s *scene) prune(args ...string) *run {
	return s.command(append([]string{"perfprune", "prune", "--repo", s.repo.Dir, "--format", "json"}, args...)...)
}

// expect starts the run if need be, and waits for it to end so, with the folder as it was.
func (s *scene) expect(r *run, status int, message string) {
	s.Helper()
	if r.Process == nil {
		must(s.T, r.Start())
	}
	err := r.Wait()
	if r.ProcessState.ExitCode() != status || !strings.Contains(r.stderr.String(), message) {
		s.Errorf("%v: got %v and %q, want status %d and %q", r.Args, err, &r.stderr, status, message)
	}
	entries, err := os.ReadDir(s.dir)
	must(s.T, err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = string(s.read(filepath.Join(s.dir, entry.Name())))
	}
	if diff := cmp.Diff(s.files, files); diff != "" {
		s.Errorf("%v changed the folder (-before +after):\n%s", r.Args, diff)
	}
}

// expectAnswer waits for the run to print what an undisturbed one does.
func (s *scene) expectAnswer(r *run) {
	s.Helper()
	s.expect(r, 0, "")
	undisturbed := s.prune("nightly.log")
	s.expect(undisturbed, 0, "")
	if diff := cmp.Diff(undisturbed.stdout.String(), r.stdout.String()); diff != "" || !strings.Contains(r.stdout.String(), `"reverted"`) {
		s.Errorf("wrong answer (-want +got):\n%s\n%s", diff, &r.stdout)
	}
}

func (s *scene) read(path string) []byte {
	content, err := os.ReadFile(path)
	must(s.T, err)
	return content
}

func (s *scene) objectFile(revision string) string {
	hash := s.repo.Git("rev-parse", revision)
	return filepath.Join(s.repo.Dir, "objects", hash[:2], hash[2:])
}

// feed returns once the process has read from a pipe, as it writes more than a pipe holds.
func (s *scene) feed(pipe io.Writer) {
	_, err := io.WriteString(pipe, s.log+strings.Repeat("compiling\n", 200_000))
	must(s.T, err)
}

func (s *scene) startOnStdin(r *run) io.Closer {
	stdin, err := r.StdinPipe()
	must(s.T, err)
	must(s.T, r.Start())
	s.feed(stdin)
	return stdin
}

// startOnPipe makes a named pipe at path, and returns its other end once the run has opened it.
func (s *scene) startOnPipe(r *run, path string) *os.File {
	must(s.T, syscall.Mkfifo(path, 0o600))
	must(s.T, r.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		pipe, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if err == nil {
			s.Cleanup(func() { pipe.Close() })
			return pipe
		}
		if time.Now().After(deadline) {
			s.Fatalf("%s was never opened: %v", path, err)
		}
	}
}

func TestTruncatedPack(t *testing.T) {
	for _, extension := range []string{".pack", ".idx"} {
		t.Run(extension, func(t *testing.T) {
			s := newScene(t)
			s.repo.Git("repack", "-adq")
			paths, err := filepath.Glob(filepath.Join(s.repo.Dir, "objects/pack/*"+extension))
			must(t, err)
			must(t, os.Chmod(paths[0], 0o644))
			must(t, os.Truncate(paths[0], int64(len(s.read(paths[0]))/2)))
			s.expect(s.prune(bothFiles...), 3, filepath.Base(paths[0])+" is damaged")
		})
	}
}

func TestMissingCommit(t *testing.T) {
	s := newScene(t)
	hash := s.repo.Git("rev-parse", "main~4")
	must(t, os.Remove(s.objectFile(hash)))
	s.expect(s.prune(bothFiles...), 3, hash)
}

func TestMissingTreeKeepsTheCommits(t *testing.T) {
	s := newScene(t)
	must(t, os.Remove(s.objectFile("main~5^{tree}"))) // the revert's
	r := s.prune("nightly.log")
	s.expect(r, 0, "a revert could not be checked")
	if strings.Contains(r.stdout.String(), `"reverted"`) {
		t.Errorf("a pair was dropped without proof:\n%s", &r.stdout)
	}
}

func TestFullDiskAsStandardOutput(t *testing.T) {
	s := newScene(t)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	for _, r := range []*run{s.prune("nightly.log"), s.prune("nightly.log", "--write"), s.command("perfprune", "inspect", "nightly.log")} {
		r.Stdout = full
		s.expect(r, 3, "no space left on device")
	}
}

func TestNoRoomForAFile(t *testing.T) {
	s := newScene(t)
	for message, args := range map[string][]string{
		"writing report.json: file too large": bothFiles,
		"writing new.json: file too large":    {"nightly.log", "--output", "new.json"},
		"writing nightly.log: file too large": {"nightly.log", "--write", "--baseline", "v1.0.0"},
		"keeping a copy of standard input":    {"-", "--format", "source"},
	} {
		r := s.command(append([]string{"sh", "-c", `ulimit -f 1 && exec "$@"`, "sh"}, s.prune(args...).Args...)...)
		r.Stdin = strings.NewReader(s.log)
		s.expect(r, 3, message)
	}
}

func TestClosedPipe(t *testing.T) {
	s := newScene(t)
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	must(t, reader.Close())
	printing, writing := s.prune("nightly.log"), s.prune("nightly.log", "--write")
	printing.Stdout, writing.Stdout = writer, writer
	if s.expect(printing, 141, ""); strings.Contains(printing.stderr.String(), "pipe") {
		t.Errorf("got %q, want a quiet end", &printing.stderr)
	}
	s.expect(writing, 3, "broken pipe, so --write has left the listing as it was")
}

func TestInterruptWhileReadingStandardInput(t *testing.T) {
	s := newScene(t)
	for _, r := range []*run{
		s.prune("-", "--output", "report.json"),
		s.prune("-", "--output", "report.json", "--format", "source"),
		s.command("perfprune", "inspect", "-"),
	} {
		s.startOnStdin(r)
		must(t, r.Process.Signal(os.Interrupt))
		s.expect(r, 130, "interrupted")
	}
}

func TestInterruptWhileReadingANamedPipe(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere Go cannot end a read of a named pipe, and it takes a second Ctrl-C")
	}
	s, path := newScene(t), filepath.Join(t.TempDir(), "pipe")
	r := s.prune(path, "--output", "report.json")
	s.feed(s.startOnPipe(r, path))
	must(t, r.Process.Signal(os.Interrupt))
	s.expect(r, 130, "interrupted")
}

func TestInterruptWhileReadingHistory(t *testing.T) {
	s, asked := newScene(t), make(chan struct{}, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body) // only then does the server notice that a client has left
		asked <- struct{}{}
		<-request.Context().Done()
	}))
	defer server.Close()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		r := s.prune(append([]string{"--source", "github", "--github", "octo/perf"}, bothFiles...)...)
		r.Env = append(r.Env, "GH_TOKEN=test", "GITHUB_SERVER_URL="+server.URL, "GITHUB_API_URL="+server.URL, "GITHUB_GRAPHQL_URL="+server.URL)
		must(t, r.Start())
		select {
		case <-asked:
		case <-time.After(time.Minute):
			t.Fatal("no request came")
		}
		must(t, r.Process.Signal(signal))
		s.expect(r, 130, "interrupted")
	}
}

// The repository is open by the time that the listing is read.
func TestRepackReplacesAnOpenPack(t *testing.T) {
	s := newScene(t)
	s.repo.Git("repack", "-adq")
	s.repo.Commit("Arrive after the pack was made")
	r := s.prune("-")
	stdin := s.startOnStdin(r)
	s.repo.Git("gc", "--quiet", "--prune=now")
	must(t, stdin.Close())
	s.expectAnswer(r)
}

// A pipe in place of an object's file holds the run still while git packs all that it has yet to read.
func TestRepackInTheMiddleOfTheWork(t *testing.T) {
	for _, revision := range []string{"main~3", "main~3^{tree}"} {
		t.Run(revision, func(t *testing.T) {
			s := newScene(t)
			path := s.objectFile(revision)
			object, r := s.read(path), s.prune("nightly.log")
			must(t, os.Remove(path))
			pipe := s.startOnPipe(r, path)
			must(t, os.Remove(path))
			must(t, os.WriteFile(path, object, 0o444))
			s.repo.Git("gc", "--quiet", "--prune=now")
			_, err := pipe.Write(object)
			must(t, errors.Join(err, pipe.Close()))
			s.expectAnswer(r)
		})
	}
}
