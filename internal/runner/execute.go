package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/perfprune/perfprune/internal/measure"
)

// The kinds of process that a Runner starts.
const (
	gitStep   = "git"
	buildStep = "build"
	runStep   = "run"
)

const (
	// skipStatus is the exit status that means "skip this commit", as in git bisect run.
	skipStatus = 125
	// stdoutKept is how many bytes are kept from each end of a run's standard output.
	stdoutKept = 32 << 20
)

// step is one process to start.
type step struct {
	name string // gitStep, buildStep or runStep
	argv []string
}

// shell returns the command line of a script that stops at its first failing command.
func shell(script string) []string { return []string{shellPath, "-e", "-c", script} }

// ShellQuote puts text in single quotes, so that a shell takes it as one literal word.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// execute runs a build or a benchmark in a checkout, with an empty output folder, and logs its
// output. A failure or a timeout is an Outcome. An error means that the context ended or that the
// machine is at fault, as when the disk is full.
func (r *Runner) execute(ctx context.Context, c *checkout, s step) (Outcome, error) {
	outputDir := filepath.Join(r.scratch.dir, s.name+"-output")
	if err := errors.Join(removeAll(outputDir), os.Mkdir(outputDir, 0o777)); err != nil {
		return Outcome{}, fmt.Errorf("cannot make a scratch folder: %w", err)
	}
	log, err := r.logs.create(c.commit, s.name)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Log: log.path()}
	files, stdout := []*boundedFile{log}, io.Writer(log)
	if s.name == runStep {
		outcome.Stdout, outcome.OutputDir = filepath.Join(r.scratch.dir, "stdout"), outputDir
		results, err := createBounded(outcome.Stdout, stdoutKept)
		if err != nil {
			return Outcome{}, errors.Join(err, log.Close())
		}
		files, stdout = append(files, results), io.MultiWriter(log, results)
	}

	env := slices.Concat(r.env, []string{
		"PWD=" + c.dir, "PERFPRUNE_COMMIT=" + c.commit, "PERFPRUNE_ROOT=" + r.userRepo.root, "PERFPRUNE_OUTPUT=" + outputDir,
	})
	end, err := r.processes.run(ctx, process{step: s, dir: c.dir, env: env, stdout: stdout, stderr: log, timeout: r.config.Timeout})
	for _, file := range files {
		closeErr := file.Close()
		if err == nil && closeErr != nil {
			err = fmt.Errorf("cannot save the output of the %s: %w", s.name, closeErr)
		}
	}
	if err != nil {
		return Outcome{}, err
	}

	outcome.Elapsed, outcome.Tail = end.elapsed, lastLines(outcome.Log)
	outcome.Truncated = s.name == runStep && files[1].truncated()
	switch {
	case end.timedOut:
		outcome.Status, outcome.Reason = measure.Failed, "timed out after "+shortDuration(r.config.Timeout)
	case end.state.Success():
		outcome.Status = measure.Succeeded
	case end.state.ExitCode() == skipStatus:
		outcome.Status, outcome.Reason = measure.Skipped, end.state.String()
	default:
		outcome.Status, outcome.Reason = measure.Failed, end.state.String()
		if s.name == runStep {
			outcome.Hint = startHint(end.state.ExitCode())
		}
	}
	if r.ranOutOfSpace(outcome) {
		return Outcome{}, fmt.Errorf("the %s of %.10s ran out of disk space (see %s); free some, or set TMPDIR to a folder on a larger disk: %w",
			s.name, c.commit, outcome.Log, syscall.ENOSPC)
	}
	return outcome, nil
}

// startHint explains the exit statuses with which a shell says that it could not start a program.
// It returns "" for any other.
func startHint(exitStatus int) string {
	switch exitStatus {
	case 126:
		return "a program is not executable; try chmod +x"
	case 127:
		return "a program was not found; start a script's path with ./, and do not quote the whole command"
	}
	return ""
}

// ranOutOfSpace reports whether a full disk may have spoiled a step. It also reads the log,
// because compilers delete their partial files, and may have filled a different disk.
func (r *Runner) ranOutOfSpace(outcome Outcome) bool {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(r.scratch.dir, &disk); err == nil && disk.Blocks > 0 && disk.Bavail == 0 {
		return true
	}
	return outcome.Status != measure.Succeeded && strings.Contains(strings.ToLower(outcome.Tail), "no space left on device")
}

// shortDuration writes a duration as a user would: "30m", not "30m0s".
func shortDuration(d time.Duration) string {
	text := d.String()
	if d%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}
	if d%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
