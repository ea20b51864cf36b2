// Package app wires a command together for any front end: it reads the config file, opens the
// inputs and the history, calls the rules, and publishes the report. It decides nothing about commits
// or results itself. It may import every package but the front ends.
package app

import (
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/gitrepo"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

// Env is what a command takes from its process: streams, clock and environment variables.
type Env struct {
	Stdin  io.Reader
	Clock  func() time.Time
	GitHub githubapi.Config
	// Repository is the default of --github, before the origin remote.
	Repository string
	// Workflow is the default for the baseline last-success. It may be empty.
	Workflow string
	// JobURL is the web address of the running Actions job. It may be empty.
	JobURL string
	// Stage, if set, is told what the command is busy with.
	Stage func(doing string)
	// Warn, if set, shows a warning at once. It is for one that cannot wait for the report.
	Warn func(message string)
	// Environ is the environment that `run` hands on to the benchmark, without the tokens.
	Environ []string
	// Progress, if set, is told of each build and run.
	Progress func(job.Progress)
}

// NewEnv reads the variables that a shell or an Actions runner sets.
func NewEnv(getenv func(string) string, stdin io.Reader) Env {
	workflow, _, _ := strings.Cut(getenv("GITHUB_WORKFLOW_REF"), "@") // owner/name/.github/workflows/file.yml@ref
	config := githubapi.ConfigFromEnv(getenv)
	var jobURL string
	if id := getenv("GITHUB_RUN_ID"); id != "" {
		jobURL = config.Server() + "/" + getenv("GITHUB_REPOSITORY") + "/actions/runs/" + id
	}
	return Env{
		Stdin: stdin, Clock: time.Now, GitHub: config, JobURL: jobURL,
		Repository: getenv("GITHUB_REPOSITORY"),
		Workflow:   cmp.Or(workflow[strings.LastIndex(workflow, "/")+1:], getenv("GITHUB_WORKFLOW")),
	}
}

// Request says which command to carry out, and how. Only front ends set the fields after Settings.
type Request struct {
	Command  options.Command
	Settings options.Settings

	// Start is the revision to use in place of HEAD when --head is not given. Like HEAD, it is moved
	// back to where it stood at --now.
	Start string
	// EventPull is the pull request of the event that started the workflow, as it was at that time.
	EventPull history.PullRequest
	// NoCheckout keeps the command from looking at any local repository.
	NoCheckout bool
	// DefaultBranchConfig reads the config file from the default branch. It is for a workflow that
	// holds secrets while a stranger may have chosen its checkout.
	DefaultBranchConfig bool
	// OnlyMerged queues only commits of head, whatever the options ask for.
	OnlyMerged bool
	// NeedsQueue says that the caller will use the queue whatever the format, so that an incomplete
	// queue is an error.
	NeedsQueue bool
}

// Invocation is one command in progress: a request with its options parsed and its repository
// open. It must be closed.
type Invocation struct {
	Options options.Options
	// Client is nil if no GitHub repository is known.
	Client *githubapi.Client

	env     Env
	request Request
	local   *gitrepo.Repo
	noLocal error // why local is nil

	temporaryDirs []string
}

// Start parses a request's options, opens the repository, and merges in the config file. The caller
// must close the Invocation.
func Start(ctx context.Context, env Env, request Request) (*Invocation, error) {
	flags, err := options.Parse(request.Command, request.Settings)
	if err != nil {
		return nil, err
	}
	inv := &Invocation{Options: flags, env: env, request: request}
	if err := inv.prepare(ctx); err != nil {
		inv.Close()
		return nil, err
	}
	return inv, nil
}

// Close releases the local repository, and removes temporary files.
func (inv *Invocation) Close() {
	for _, dir := range inv.temporaryDirs {
		_ = os.RemoveAll(dir)
	}
	if inv.local != nil {
		_ = inv.local.Close() // it was only read
		inv.local = nil
	}
}

// prepare opens the repository, merges the config file into the options, checks those that could
// otherwise fail after all the work is done, and downloads any branch that --measured names.
func (inv *Invocation) prepare(ctx context.Context) error {
	if err := inv.openRepository(); err != nil {
		return err
	}
	config, err := inv.readConfig(ctx)
	if err != nil {
		return err
	}
	inv.Options, err = options.Parse(inv.request.Command, inv.request.Settings.Over(config))
	if err != nil {
		return err
	}
	if inv.Options.Comment != 0 {
		if err := inv.requireClient("--comment"); err != nil {
			return err
		}
	}
	if err := checkOutput(inv.Options.Output); err != nil {
		return err
	}
	inv.Options.Measured, err = inv.downloadBranches(ctx, inv.Options.Measured)
	return err
}

// openRepository sets inv.local to the clone and inv.Client to a client for the repository on
// GitHub. Either may stay nil. Failing to open the clone is not an error yet: the reason is kept in
// inv.noLocal.
func (inv *Invocation) openRepository() (err error) {
	name := cmp.Or(inv.Options.GitHub, inv.env.Repository)
	if !inv.request.NoCheckout {
		inv.local, inv.noLocal = gitrepo.Open(cmp.Or(inv.Options.Repo, "."))
	}
	if inv.local != nil {
		origin := inv.env.GitHub.RepositoryOfRemote(inv.local.OriginURL())
		name = cmp.Or(name, origin)
		// Ignore the working folder if it is a clone of another project than the one named.
		if inv.Options.Repo == "" && inv.Options.Source != options.SourceGit && origin != "" && !sameProject(origin, name) {
			inv.Close()
		}
	}
	if name != "" {
		inv.Client, err = githubapi.New(inv.env.GitHub, name)
	}
	return err
}

// sameProject reports whether two repositories have the same name. It ignores the owner, so that a
// fork matches its parent.
func sameProject(a, b string) bool { return strings.EqualFold(path.Base(a), path.Base(b)) }

// requireClient returns a usage error, about the option or feature that what names, if no GitHub
// repository is known.
func (inv *Invocation) requireClient(what string) error {
	if inv.Client == nil {
		return usage.Errorf("%s needs the repository on GitHub; add --github OWNER/NAME", what)
	}
	return nil
}

func (inv *Invocation) stage(doing string) {
	if inv.env.Stage != nil {
		inv.env.Stage(doing)
	}
}
