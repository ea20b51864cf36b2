package options

import (
	"maps"
	"time"

	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// Format is a form of output.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	Listing  Format = "listing"
	Matrix   Format = "matrix"
	Source   Format = "source"
	HTML     Format = "html"
)

// IsQueue reports whether the format lists commits to build and run.
func (f Format) IsQueue() bool { return f == Listing || f == Matrix }

// The values of --source.
const (
	SourceAuto   = "auto"
	SourceGit    = "git"
	SourceGitHub = "github"
)

// Settings are options as the user wrote them, by name.
type Settings map[string][]string

// Options are the parsed and validated settings. A field whose option was not given has its
// default, or else its zero value.
type Options struct {
	Repo, GitHub, Source, Config string

	Baseline, Head string
	Now, Since     time.Time
	MaxAge         time.Duration
	PR             int
	Paths          *pathspec.Set
	Skip           []string
	Budget         int

	Measured, Keep []string
	Order          prune.Order
	Write, Strict  bool

	Threshold        float64 // 0.05 is 5%
	Selection        ingest.Selection
	FailOnRegression bool

	Build, Store       string
	WallTime, Notify   bool
	Timeout, TimeLimit time.Duration
	Accept             []string

	Format     Format
	Verbose    bool
	Output     string
	Comment    int
	CommentKey string

	pathspecs []string
}

// Parse converts a command's settings to Options, with defaults for those that are missing. It
// returns a usage error for an invalid value or combination, and ignores settings that only other
// commands have.
func Parse(command Command, settings Settings) (Options, error) {
	o := Options{Source: SourceAuto, Order: prune.Listed, Threshold: 0.05, Format: Text, CommentKey: string(command)}
	for _, option := range For(command) {
		for _, value := range settings[option.Name] {
			if err := option.set(&o, value); err != nil {
				return o, usage.Errorf("--%s %q: %v", option.Name, value, err)
			}
		}
	}
	paths, err := pathspec.Parse(o.pathspecs)
	if err != nil {
		return o, err
	}
	o.Paths = paths
	switch {
	case o.MaxAge != 0 && !o.Since.IsZero():
		return o, usage.Errorf("--max-age and --since both set the cutoff; give one of them")
	case command == Prune && o.Budget != 0 && window.Kind(o.Baseline) == window.LastSuccess:
		return o, usage.Errorf("--baseline last-success cannot go with --budget, as the next run would drop what this one deferred; " +
			"use another baseline with --measured, or --budget none")
	}
	return o, nil
}

// Cutoff returns the time before which a commit is too old, or the zero time.
func (o Options) Cutoff(now time.Time) time.Time {
	if o.MaxAge != 0 {
		return now.Add(-o.MaxAge)
	}
	return o.Since
}

// Over returns the settings of both s and weaker. For an option that both have, the values in s
// replace those in weaker.
func (s Settings) Over(weaker Settings) Settings {
	merged := Settings{}
	maps.Copy(merged, weaker)
	if len(s["max-age"])+len(s["since"]) > 0 { // both set the cutoff, so either one replaces both
		delete(merged, "max-age")
		delete(merged, "since")
	}
	maps.Copy(merged, s)
	return merged
}
