// Package runner builds and benchmarks commits in scratch checkouts. It is the only package that
// starts programs: git, the user's build script and the user's benchmark. It reads the user's
// repository and never writes to it.
//
// It does not read results or retry failures. It may import measure and usage.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/usage"
)

// maxCheckouts is enough for the two ends of a range and the two commits being compared in it.
const maxCheckouts = 4

// Config says what to run and where.
type Config struct {
	// Repo is any folder of the user's repository, which may be bare.
	Repo string
	// StartDir is the folder that a relative program path is taken from.
	StartDir string
	// Command is the benchmark's program and arguments.
	Command []string
	// Script is a shell script to run instead of Command. Its first word counts as the program.
	Script string
	// Build is a shell script that prepares a checkout. It may be empty.
	Build string
	// Timeout limits one build or one run. Zero means no limit.
	Timeout time.Duration
	// LogDir receives a log of each build and run. No other Runner may be using it.
	LogDir string
	// Environ is perfprune's own environment. Children get it without tokens, the names of the
	// Actions runner's command files, or variables that would point git at another repository.
	Environ []string
}

// Outcome is how a build or a run ended.
type Outcome struct {
	// Status is Succeeded, Failed or Skipped.
	Status measure.Status
	// Reason says why it did not succeed, such as "exit status 1" or "timed out after 30m".
	Reason string
	// Hint says what to try if the exit status of a run means that its program could not start.
	Hint    string
	Elapsed time.Duration
	// Stdout is the path of a file with a run's standard output, and OutputDir is the folder that
	// the run knew as PERFPRUNE_OUTPUT. Both are valid until the next Run, and empty for a build.
	Stdout, OutputDir string
	// Truncated reports that the standard output was too long, and Stdout lacks its middle lines.
	Truncated bool
	// Log is the path of the log of both output streams, and Tail is its last lines.
	Log, Tail string
}

// Runner runs one benchmark on the commits of one repository. It is not safe for concurrent use.
//
// An error from its methods means that the machine failed or the context ended, so no commit is
// at fault. A commit's own failure is an Outcome.
type Runner struct {
	config    Config
	env       []string // of the build and the benchmark
	scratch   *scratch
	processes *supervisor
	git       *git
	userRepo  *userRepo
	program   *program
	logs      *logDir

	checkouts []*checkout // the most recently used is last
	lastBuilt string      // the commit whose build finished last, and may be installed elsewhere
	ready     string      // the commit that was prepared, if nothing has run since
}

// Open checks the repository and makes a scratch folder, which Close removes. It also removes
// the scratch folders of jobs that were killed.
func Open(ctx context.Context, config Config) (_ *Runner, err error) {
	if len(config.Command) == 0 && config.Script == "" {
		return nil, usage.Errorf("there is no benchmark to run; give its command after --")
	}
	program, err := newProgram(config)
	if err != nil {
		return nil, err
	}
	logPath, err := filepath.Abs(config.LogDir)
	if err != nil {
		return nil, err
	}
	scratch, err := openScratch(cmp.Or(getenv(config.Environ, "TMPDIR"), getenv(config.Environ, "RUNNER_TEMP"), os.TempDir()))
	if err != nil {
		return nil, err
	}
	processes, err := newSupervisor(filepath.Base(scratch.dir))
	if err != nil {
		return nil, errors.Join(err, scratch.close())
	}
	defer func() {
		if err != nil {
			processes.close()
			err = errors.Join(err, scratch.close())
		}
	}()
	git, err := newGit(processes, scratch.dir, config.Environ)
	if err != nil {
		return nil, err
	}
	userRepo, err := openUserRepo(ctx, git, config.Repo, filepath.Join(scratch.dir, "objects"))
	if err != nil {
		return nil, err
	}
	return &Runner{
		config: config, env: childEnv(config.Environ), scratch: scratch, processes: processes,
		git: git, userRepo: userRepo, program: program, logs: &logDir{dir: logPath},
	}, nil
}

// Close ends any process that a build left running, and removes the scratch checkouts.
func (r *Runner) Close() error {
	r.processes.close()
	return r.scratch.close()
}

// Program says where a relative program was taken from, as in "./bench.sh, from the folder where
// perfprune was started". It is empty if the program's path is not relative, and before any run.
func (r *Runner) Program() string { return r.program.describe() }

// ScriptCommand returns a Config.Command that does what Config.Script has done in this runner, so that
// a user can repeat it. A relative program still comes from the start folder.
func (r *Runner) ScriptCommand() []string {
	return []string{"sh", "-ec", cmp.Or(r.program.anchoredScript(r.userRepo.root), r.config.Script)}
}

var fullHash = regexp.MustCompile(`^[0-9a-f]{40}$`)

// Prepare checks out a commit, given by its full hash, and builds it. The build is left out if this
// commit was the last one built and no run has changed its files since. A failed build is an
// Outcome, not an error.
func (r *Runner) Prepare(ctx context.Context, commit string) (Outcome, error) {
	if !fullHash.MatchString(commit) {
		return Outcome{}, fmt.Errorf("cannot check out %q: it is not a full commit hash", commit)
	}
	if r.ready == commit {
		return Outcome{Status: measure.Succeeded}, ctx.Err()
	}
	r.ready = ""
	c := r.checkoutFor(commit)
	builtBefore := c.commit == commit
	outcome, err := r.prepare(ctx, c, commit)
	if err == nil && outcome.Status == measure.Failed && builtBefore {
		// Some scripts work only once in a folder, as "mkdir build" does. That is not the
		// commit's fault, and the failure has emptied the checkout.
		outcome, err = r.prepare(ctx, c, commit)
	}
	if err == nil && outcome.Status == measure.Succeeded {
		r.ready = commit
	}
	return outcome, err
}

// checkoutFor returns the checkout that holds a commit, or else an empty one, a new one or the
// least recently used. It marks that checkout as the most recently used, and does not touch its
// files.
func (r *Runner) checkoutFor(commit string) *checkout {
	i := slices.IndexFunc(r.checkouts, func(c *checkout) bool { return c.commit == commit })
	if i < 0 {
		i = slices.IndexFunc(r.checkouts, func(c *checkout) bool { return c.commit == "" })
	}
	if i < 0 && len(r.checkouts) < maxCheckouts {
		// All checkouts have paths of one length, and the last name of the user's own. Path
		// lengths can shift a program's memory layout, and some builds use the folder's name.
		dir := filepath.Join(r.scratch.dir, fmt.Sprint("checkout-", len(r.checkouts)+1), filepath.Base(r.userRepo.root))
		r.checkouts = append(r.checkouts, &checkout{dir: dir, git: r.git, userRepo: r.userRepo})
		i = len(r.checkouts) - 1
	}
	i = max(i, 0)
	c := r.checkouts[i]
	r.checkouts = append(slices.Delete(r.checkouts, i, i+1), c)
	return c
}

// prepare undoes what the last run did to c, and then checks out and builds the commit unless that
// is still in place. If it does not succeed, it deletes c's folder.
func (r *Runner) prepare(ctx context.Context, c *checkout, commit string) (outcome Outcome, err error) {
	defer func() {
		if err != nil || outcome.Status != measure.Succeeded {
			err = errors.Join(err, c.remove())
		}
	}()
	outcome = Outcome{Status: measure.Succeeded}
	intact, err := c.undoRun(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if intact && c.commit == commit && (r.config.Build == "" || r.lastBuilt == commit) {
		return outcome, nil
	}

	err = c.checkOut(ctx, commit)
	if missing, ok := errors.AsType[*lostSubmoduleError](err); ok {
		return Outcome{Status: measure.Skipped, Reason: missing.Error()}, nil
	}
	if err != nil {
		return Outcome{}, err
	}
	if r.config.Build != "" {
		r.lastBuilt = ""
		candidates := r.program.inCheckout(c.dir, r.userRepo.root)
		before := stampsOf(candidates)
		outcome, err = r.execute(ctx, c, step{name: buildStep, argv: shell(r.config.Build)})
		if err != nil || outcome.Status != measure.Succeeded {
			return outcome, err
		}
		r.lastBuilt = commit
		c.builtProgram = cmp.Or(firstWritten(candidates, before), c.builtProgram)
	}
	c.recordFiles()
	return outcome, nil
}

// Run runs the benchmark once on a commit. It prepares the commit first if that is needed, and
// returns the build's outcome if the build does not succeed. After a failed run it deletes a
// checkout that has held other commits, so that a retry starts clean.
func (r *Runner) Run(ctx context.Context, commit string) (Outcome, error) {
	outcome, err := r.Prepare(ctx, commit)
	if err != nil || outcome.Status != measure.Succeeded {
		return outcome, err
	}
	r.ready = ""
	c := r.checkoutFor(commit)
	argv, ok := r.program.commandLine(c)
	if !ok {
		return Outcome{Status: measure.Skipped, Reason: "the build did not make " + r.program.relative}, nil
	}
	outcome, err = r.execute(ctx, c, step{name: runStep, argv: argv})
	if err == nil && outcome.Status == measure.Failed && c.reused {
		// Another commit's ignored files may be the cause, so a retry must start without them.
		err = c.remove()
	}
	return outcome, err
}
