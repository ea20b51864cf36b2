// Package options defines each option once, for every front end: a flag, an action input, a
// config key and a comment option of one name are the same thing. It may import the rules (prune,
// ingest, window) for their types, and the packages below them.
package options

import (
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/prune"
)

// Command is a command that takes options.
type Command string

// The commands.
const (
	Prune     Command = "prune"
	Attribute Command = "attribute"
	Run       Command = "run"
)

// Trait is a property of an option.
type Trait uint

// The traits.
const (
	// Repeatable options take several values.
	Repeatable Trait = 1 << iota
	// Switch options are true or false.
	Switch
	// Multiline options have one value, which may span lines.
	Multiline
	// InConfig options may be set in the config file. A pull request can edit that, so none of them
	// names a file to write, a repository, a thread or a commit to queue.
	InConfig
	// InComment options may be given to the bot. None names a local file, a repository or a thread.
	InComment
	// An option with none of the next three belongs to every command.
	forPrune
	forAttribute
	forRun

	policy       = InConfig | InComment
	forMeasuring = forAttribute | forRun
)

// Option is the definition of one option.
type Option struct {
	Name string
	// Help is one line. The word in backquotes, if any, stands for the value.
	Help   string
	traits Trait
	set    setter
}

// Is reports whether the option has a trait.
func (o Option) Is(t Trait) bool { return o.traits&t != 0 }

var catalog = []Option{
	{"repo", "the local repository's `DIR`, or any folder in it (default .)", 0,
		field(asText, func(o *Options) *string { return &o.Repo })},
	{"github", "the repository on GitHub, as `OWNER/NAME` (default: GITHUB_REPOSITORY, else the origin remote)", 0,
		field(parseRepository, func(o *Options) *string { return &o.GitHub })},
	{"source", "`WHERE` history comes from: auto (default), git or github", 0,
		field(oneOf(SourceAuto, SourceGit, SourceGitHub), func(o *Options) *string { return &o.Source })},
	{"baseline", "`SPEC` of the commit to compare with: a revision, #PR, latest-tag[:GLOB] (default), changed:PATH[:REGEX], last-success[:WORKFLOW] or none", policy,
		field(asText, func(o *Options) *string { return &o.Baseline })},
	{"head", "the newest commit that counts, as a `REV` (default: HEAD as it stood at --now)", InComment,
		field(asText, func(o *Options) *string { return &o.Head })},
	{"now", "the `DATE` from which ages count (default: the log's time, else the clock)", InComment,
		field(parseDate, func(o *Options) *time.Time { return &o.Now })},
	{"pr", "run for pull request `N`: head is its base, and its commits are under test", 0,
		field(parseThread, func(o *Options) *int { return &o.PR })},
	{"max-age", "drop what was merged more than `AGE` ago: 36h, 14d, 2w", policy,
		field(parseAge, func(o *Options) *time.Duration { return &o.MaxAge })},
	{"since", "drop what was merged before `DATE`", policy,
		field(parseDate, func(o *Options) *time.Time { return &o.Since })},
	{"path", "count only changes under this git `PATHSPEC`", policy | Repeatable,
		list(func(o *Options) *[]string { return &o.pathspecs })},
	{"skip", "never queue this `COMMIT`, #PR or range A..B", policy | Repeatable,
		list(func(o *Options) *[]string { return &o.Skip })},
	{"budget", "queue at most `N` commits; none lifts the limit", policy,
		field(parseBudget, func(o *Options) *int { return &o.Budget })},

	{"measured", "`PATH` of commits that have results: a listing, a store, a data.js, a CSV, or a folder of entries named by hash", forPrune | Repeatable,
		list(func(o *Options) *[]string { return &o.Measured })},
	{"keep", "keep this `COMMIT` or #PR whatever the rules say", forPrune | InComment | Repeatable,
		list(func(o *Options) *[]string { return &o.Keep })},
	{"order", "`ORDER` of the output: listed (default), newest or oldest", forPrune | policy,
		field(oneOf(prune.Listed, prune.Newest, prune.Oldest), func(o *Options) *prune.Order { return &o.Order })},
	{"write", "remove the dropped entries from the listing's file", forPrune | Switch,
		field(parseSwitch, func(o *Options) *bool { return &o.Write })},
	{"strict", "exit 1 if any commit is unknown", forPrune | Switch,
		field(parseSwitch, func(o *Options) *bool { return &o.Strict })},
	{"format", "`FORMAT` of the output: text (default), json, markdown, listing, matrix or source", forPrune,
		field(oneOf(Text, JSON, Markdown, Listing, Matrix, Source), func(o *Options) *Format { return &o.Format })},

	{"threshold", "the smallest change to report, in `PERCENT` (default 5%)", forMeasuring | InConfig,
		field(parsePercent, func(o *Options) *float64 { return &o.Threshold })},
	{"metric", "look only at metrics that match `GLOB`", forMeasuring | InConfig | Repeatable,
		list(func(o *Options) *[]string { return &o.Selection.Metrics })},
	{"higher-is-better", "`GLOB` of metrics for which higher is better", forMeasuring | InConfig | Repeatable,
		list(func(o *Options) *[]string { return &o.Selection.HigherIsBetter })},
	{"lower-is-better", "`GLOB` of metrics for which lower is better", forMeasuring | InConfig | Repeatable,
		list(func(o *Options) *[]string { return &o.Selection.LowerIsBetter })},
	{"fail-on-regression", "exit 1 if a metric got worse in the window, or the newest run failed", forMeasuring | Switch,
		field(parseSwitch, func(o *Options) *bool { return &o.FailOnRegression })},
	{"format", "`FORMAT` of the output: text (default), json, markdown, listing, matrix or html", forAttribute,
		field(oneOf(Text, JSON, Markdown, Listing, Matrix, HTML), func(o *Options) *Format { return &o.Format })},

	{"build", "shell `SCRIPT` that prepares a checkout, and is not timed", forRun | Multiline,
		field(asText, func(o *Options) *string { return &o.Build })},
	{"wall-time", "measure the command's elapsed time too", forRun | Switch,
		field(parseSwitch, func(o *Options) *bool { return &o.WallTime })},
	{"timeout", "end a build or a run after `DURATION`, as in 30m", forRun,
		field(parseDuration, func(o *Options) *time.Duration { return &o.Timeout })},
	{"time-limit", "start nothing that would end later than `DURATION` into the job, as in 5h", forRun,
		field(parseDuration, func(o *Options) *time.Duration { return &o.TimeLimit })},
	{"store", "`DIR`, or branch:NAME on origin, that keeps results and findings (default: .perfprune at the top of the work tree)", forRun,
		field(asText, func(o *Options) *string { return &o.Store })},
	{"accept", "the regression of this `COMMIT` or #PR is intended", forRun | InConfig | Repeatable,
		list(func(o *Options) *[]string { return &o.Accept })},
	{"notify", "comment on the pull request of each confirmed culprit", forRun | Switch,
		field(parseSwitch, func(o *Options) *bool { return &o.Notify })},
	{"format", "`FORMAT` of the output: text (default), json, markdown or html", forRun,
		field(oneOf(Text, JSON, Markdown, HTML), func(o *Options) *Format { return &o.Format })},

	{"verbose", "list every commit in the text report", Switch,
		field(parseSwitch, func(o *Options) *bool { return &o.Verbose })},
	{"output", "write to `FILE`, atomically, instead of standard output", 0,
		field(asText, func(o *Options) *string { return &o.Output })},
	{"comment", "post or update the report on pull request or issue `N`", 0,
		field(parseThread, func(o *Options) *int { return &o.Comment })},
	{"comment-key", "`KEY` that tells one report on a thread from another (default: the command's name)", 0,
		field(parseKey, func(o *Options) *string { return &o.CommentKey })},
	{"config", "the config `FILE` (default " + DefaultConfig + ")", 0,
		field(asText, func(o *Options) *string { return &o.Config })},
}

// For returns a command's options, in the order in which help lists them.
func For(command Command) []Option {
	own := map[Command]Trait{Prune: forPrune, Attribute: forAttribute, Run: forRun}[command]
	return slices.DeleteFunc(slices.Clone(catalog), func(o Option) bool { return o.Is(forPrune|forMeasuring) && !o.Is(own) })
}

// setter checks a value and stores it.
type setter func(o *Options, value string) error

// field returns a setter that parses a value into the field that target selects.
func field[T any](parse func(string) (T, error), target func(*Options) *T) setter {
	return func(o *Options, value string) (err error) {
		*target(o), err = parse(value)
		return err
	}
}

// list returns a setter that appends a value to the field that target selects.
func list(target func(*Options) *[]string) setter {
	return func(o *Options, value string) error {
		value, err := asText(value)
		*target(o) = append(*target(o), value)
		return err
	}
}
