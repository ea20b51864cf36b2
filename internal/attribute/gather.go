package attribute

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/perfprune/perfprune/internal/changepoint"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/measure"
)

// gatherSeries groups the runs' values into one series for each printed name. Values in units that
// do not convert are separate series of one name. It includes the series that the selection leaves
// out, but warns only of problems in selected ones. The error is that of Selection.Resolve.
func gatherSeries(t *timeline, selection ingest.Selection) (all []*series, warnings []string, err error) {
	commits := make([][]*ingest.Run, len(t.measured))
	for i, at := range t.measured {
		commits[i] = t.runsAt[at]
	}
	names := ingest.Names(commits)
	choices, flagWarnings, err := selection.Resolve(names)
	if err != nil {
		return nil, nil, err
	}
	g := &gatherer{
		timeline: t, names: names, choices: choices,
		byKey: map[measure.Key]*growingSeries{}, byName: map[string][]*growingSeries{}, byFoldedName: map[string]string{},
	}
	for i, at := range t.measured {
		for _, run := range t.runsAt[at] {
			for k := range run.Metrics {
				g.add(at, len(t.measured)-i, run, &run.Metrics[k])
			}
		}
	}
	for _, s := range g.all {
		s.better = cmp.Or(s.flagged, s.better)
		if s.better == measure.Unknown && s.selected {
			g.warnings.add(s.firstFile, s.name, ingest.UnknownDirection)
		}
		all = append(all, &s.series)
	}
	return all, append(g.warnings.list(), flagWarnings...), nil
}

// gatherer builds the series, one value at a time, in order of ancestry.
type gatherer struct {
	timeline *timeline
	names    map[measure.Key]string
	choices  map[measure.Key]ingest.Choice

	all          []*growingSeries
	byKey        map[measure.Key]*growingSeries
	byName       map[string][]*growingSeries
	byFoldedName map[string]string
	warnings     metricWarnings
}

// growingSeries is a series, and what is needed only while it is built.
type growingSeries struct {
	series
	flagged    measure.Direction // by --higher-is-better or --lower-is-better
	firstFile  string
	latestUnit string
	latestRuns []changepoint.Point // of the latest commit
	// latestFile is the latest multi-commit file that gave a value, and earlierFiles are those
	// before it. They are kept to warn of files that alternate.
	latestFile   string
	earlierFiles []string
}

// add appends one value to its series, or pools it with the earlier values of the same commit.
// Commits is how many measured commits are still to come, this one included, and is used to
// preallocate.
func (g *gatherer) add(at, commits int, run *ingest.Run, m *measure.Metric) {
	s := g.byKey[m.Key()]
	if s == nil {
		s = g.seriesForNewKey(run, m)
		g.byKey[m.Key()] = s
	}
	if s.selected {
		g.checkValue(s, at, run, m)
	}
	s.better, s.latestUnit = cmp.Or(m.Better, s.better), m.Unit

	// A series that has been in this many runs will probably be in the rest.
	const established = 256
	if len(s.at) == established {
		s.at, s.points = slices.Grow(s.at, commits), slices.Grow(s.points, commits)
	}
	point := s.pointOf(m)
	if last := len(s.at) - 1; last >= 0 && s.at[last] == at {
		s.latestRuns = append(s.latestRuns, point)
		s.points[last] = pool(s.latestRuns)
	} else {
		s.latestRuns = append(s.latestRuns[:0], point)
		s.at, s.points = append(s.at, at), append(s.points, point)
	}
	s.setReruns(at, run)
	if run.Job != "" {
		if s.inJobs == nil {
			s.inJobs = map[int][]jobValue{}
		}
		s.inJobs[at] = append(s.inJobs[at], jobValue{run.Job, point.Value})
	}
}

// setReruns sets s.reruns[at] to the values of the commit's separate runs, if it has several. In a
// result file that covers many commits, the samples of one value count as separate runs.
func (s *growingSeries) setReruns(at int, run *ingest.Run) {
	var values []float64
	switch {
	case len(s.latestRuns) > 1:
		for _, p := range s.latestRuns {
			values = append(values, p.Value)
		}
	case run.MultiCommit && len(s.latestRuns[0].Samples) > 1:
		values = s.latestRuns[0].Samples
	default:
		return
	}
	if s.reruns == nil {
		s.reruns = map[int][]float64{}
	}
	s.reruns[at] = values
}

// seriesForNewKey returns the series for a key that has not been seen before: an existing one with
// the same printed name and a unit that converts, or else a new one. It warns if the name is
// treated as another spelling of an earlier one, or if the unit does not convert.
func (g *gatherer) seriesForNewKey(run *ingest.Run, m *measure.Metric) *growingSeries {
	key := m.Key()
	name, choice := g.names[key], g.choices[key]
	if g.byName[name] == nil {
		if other := g.otherSpelling(name, run); other != "" {
			g.byName[name] = g.byName[other]
			g.warnings.add(run.File, name, "treated as another spelling of "+strconv.Quote(other))
		}
	}
	sameName := g.byName[name]
	i := slices.IndexFunc(sameName, func(s *growingSeries) bool {
		_, converts := measure.Convert(1, m.Unit, s.unit)
		return converts
	})
	if i >= 0 {
		s := sameName[i]
		s.keys, s.selected, s.flagged = append(s.keys, key), s.selected || choice.Selected, cmp.Or(s.flagged, choice.Better)
		return s
	}
	if len(sameName) > 0 && choice.Selected {
		g.warnings.add(run.File, name, unitChange(sameName[len(sameName)-1].latestUnit, m.Unit)+", which do not convert, so each is a series of its own")
	}
	s := &growingSeries{
		series:  series{name: name, unit: m.Unit, keys: []measure.Key{key}, selected: choice.Selected},
		flagged: choice.Better, firstFile: run.File, latestUnit: m.Unit,
	}
	if m.PartOf != "" {
		s.partOf = cmp.Or(g.names[measure.Key{Suite: m.Suite, Name: m.PartOf, Params: m.Params, Unit: m.Unit}], m.PartOf)
	}
	g.byName[name], g.all = append(slices.Clip(sameName), s), append(g.all, s)
	return s
}

// otherSpelling returns an earlier name that differs from a new one only in letter case, Unicode
// form or a final full stop. If there is none, it remembers the new name and returns "". Two names
// in one run are always two metrics.
func (g *gatherer) otherSpelling(name string, run *ingest.Run) string {
	folded := strings.ToLower(strings.TrimSuffix(norm.NFKC.String(name), "."))
	other, seen := g.byFoldedName[folded]
	if !seen || slices.ContainsFunc(run.Metrics, func(m measure.Metric) bool { return g.names[m.Key()] == other }) {
		g.byFoldedName[folded] = name
		return ""
	}
	return other
}

// checkValue warns if a value that is about to join a series has another unit, is unexpectedly 0 or
// less, or comes from one of several files that alternate from commit to commit. It updates the
// series' record of files.
func (g *gatherer) checkValue(s *growingSeries, at int, run *ingest.Run, m *measure.Metric) {
	if m.Unit != s.latestUnit {
		g.warnings.add(run.File, s.name, unitChange(s.latestUnit, m.Unit)+", and the values are converted")
	}
	if m.Value <= 0 && s.shouldBePositive() && g.timeline.isRecent(at) {
		g.warnings.add(run.File, s.name, "a value of 0 or less is treated as a real result; if the run failed, leave the value out")
	}
	if !run.MultiCommit || run.File == s.latestFile {
		return
	}
	if slices.Contains(s.earlierFiles, run.File) && s.at[len(s.at)-1] != at {
		const warning = "these files alternate from commit to commit, and are treated as one series; " +
			"if they are of different machines, run attribute on each separately"
		g.warnings.add(s.latestFile, s.name, warning)
		g.warnings.add(run.File, s.name, warning)
	}
	if !slices.Contains(s.earlierFiles, s.latestFile) && len(s.at) > 0 && s.at[len(s.at)-1] != at {
		s.earlierFiles = append(s.earlierFiles, s.latestFile)
	}
	s.latestFile = run.File
}

// shouldBePositive reports whether the series is a time or a throughput that started above zero.
func (s *series) shouldBePositive() bool {
	_, isTime := measure.Convert(1, s.unit, "s")
	return (isTime || s.better == measure.Higher) && len(s.points) > 0 && s.points[0].Value > 0
}

func unitChange(from, to string) string {
	return "the unit changes from " + cmp.Or(from, "none") + " to " + cmp.Or(to, "none")
}
