package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	shellPath = "/bin/sh"
	// termGrace is how long a process has between SIGTERM and SIGKILL. It is short because a
	// cancelled Actions job has under ten seconds to save its results.
	termGrace = 2 * time.Second
	// flushGrace is how long helpers such as tee may go on writing after their parent has exited.
	flushGrace = 250 * time.Millisecond
)

// watchdogScript kills the process group last written to its input, once that input is closed.
// The kernel closes it however perfprune ends, so not even SIGKILL leaves a benchmark running.
const watchdogScript = `while read -r line; do group=$line; done; [ -z "$group" ] || kill -s KILL -- "-$group"`

// supervisor runs processes one at a time, and ends whatever they leave running.
type supervisor struct {
	job        string // unique to this supervisor
	watchdog   *exec.Cmd
	toWatchdog io.WriteCloser
}

// newSupervisor makes this process adopt orphans where the system allows it, and starts the watchdog
// shell.
func newSupervisor(job string) (*supervisor, error) {
	adoptOrphans()
	protectFromChildren()
	watchdog := exec.Command(shellPath, "-c", watchdogScript)
	watchdog.Dir, watchdog.Env = "/", []string{}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, fmt.Errorf("cannot start a shell: %w", err)
	}
	return &supervisor{job: job, watchdog: watchdog, toWatchdog: input}, nil
}

// close ends the daemons that builds started, such as a compiler's server, and the watchdog.
func (s *supervisor) close() {
	killOrphans(s.marker(buildStep))
	_ = s.toWatchdog.Close()
	_ = s.watchdog.Wait()
}

// marker returns an environment entry that a step's descendants inherit, and are recognised by
// if they leave its process group.
func (s *supervisor) marker(stepName string) string {
	return "PERFPRUNE_STEP=" + s.job + "/" + stepName
}

// process is a step with its folder, environment, output streams and time limit. Its standard input
// is empty.
type process struct {
	step
	dir            string
	env            []string
	stdout, stderr io.Writer
	timeout        time.Duration // zero for none
}

// exit is how a process ended.
type exit struct {
	state    *os.ProcessState
	elapsed  time.Duration
	timedOut bool
}

// run starts a process in a session of its own, waits for it, and then kills whatever is left of
// its process group. The session has no terminal, so a prompt fails and does not hang. A timeout or
// a non-zero exit status is not an error; failing to start, failing to save the output and the end
// of ctx are.
func (s *supervisor) run(ctx context.Context, p process) (exit, error) {
	if err := ctx.Err(); err != nil {
		return exit{}, err
	}
	limited, stop := context.WithCancel(ctx)
	defer stop()

	// exec.Cmd could copy the output itself, but Wait would then include the time for which a
	// stray child holds the pipes open.
	var copiers sync.WaitGroup
	var readers, writers [2]*os.File
	var copyErrs [2]error
	for i, to := range []io.Writer{p.stdout, p.stderr} {
		reader, writer, err := os.Pipe()
		if err != nil {
			return exit{}, err
		}
		defer reader.Close()
		defer writer.Close()
		readers[i], writers[i] = reader, writer
		copiers.Go(func() {
			_, err := io.Copy(to, reader)
			if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
				copyErrs[i] = fmt.Errorf("cannot save the output of the %s: %w", p.name, err)
				stop()
			}
		})
	}

	cmd := exec.CommandContext(limited, p.argv[0], p.argv[1:]...)
	cmd.Dir, cmd.Env = p.dir, append(slices.Clip(p.env), s.marker(p.name))
	cmd.Stdout, cmd.Stderr = writers[0], writers[1]
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = termGrace
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return exit{}, cmp.Or(ctx.Err(), fmt.Errorf("cannot start the %s: %w", p.name, err))
	}
	group := cmd.Process.Pid
	fmt.Fprintln(s.toWatchdog, group)
	writers[0].Close()
	writers[1].Close()
	if p.timeout > 0 {
		timer := time.AfterFunc(p.timeout, stop)
		defer timer.Stop()
	}
	waitErr := cmd.Wait()
	end := exit{state: cmd.ProcessState, elapsed: time.Since(start), timedOut: limited.Err() != nil}

	copied := make(chan struct{})
	go func() {
		copiers.Wait()
		close(copied)
	}()
	select {
	case <-copied:
	case <-time.After(flushGrace):
	}
	killGroup(group)
	fmt.Fprintln(s.toWatchdog)
	if p.name == runStep {
		killOrphans(s.marker(runStep))
	}
	// A daemon may still hold a pipe. All that the process itself wrote is read well before this.
	for _, reader := range readers {
		_ = reader.SetReadDeadline(time.Now().Add(time.Second))
	}
	<-copied

	if end.state == nil {
		return exit{}, waitErr
	}
	return end, cmp.Or(ctx.Err(), copyErrs[0], copyErrs[1])
}

// killGroup kills a process group, and reaps those of its members that this process has adopted.
// It does not wait long, since a member may belong to another user or be stuck in a driver.
func killGroup(group int) {
	for deadline := time.Now().Add(termGrace); time.Now().Before(deadline); {
		if err := syscall.Kill(-group, syscall.SIGKILL); err != nil {
			return
		}
		reaped, _ := syscall.Wait4(-group, nil, syscall.WNOHANG, nil)
		if reaped <= 0 {
			time.Sleep(time.Millisecond)
		}
	}
}
