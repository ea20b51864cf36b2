package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results"
)

// readHistory reads a file with the results of many commits, and returns those commits too. It needs
// no repository: commits are taken in the order of the file, each with its last result.
func readHistory(path string) (h history, hashes []string, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	file, err := results.Read(path, f)
	if err != nil {
		return nil, nil, err
	}
	column := map[string]int{}
	for _, run := range file.Runs {
		if _, seen := column[run.Commit]; !seen {
			column[run.Commit], hashes = len(hashes), append(hashes, run.Commit)
		}
	}
	row := map[measure.Key]int{}
	for _, run := range file.Runs {
		for _, m := range run.Metrics {
			if _, seen := row[m.Key()]; !seen {
				row[m.Key()] = len(h)
				h = append(h, metric{
					name: m.Name, higherIsBetter: m.Better == measure.Higher, values: slices.Repeat([]float64{math.NaN()}, len(hashes)),
				})
			}
			h[row[m.Key()]].values[column[run.Commit]] = m.Value
		}
	}
	if len(h) == 0 {
		return nil, nil, fmt.Errorf("%s has no results", path)
	}
	return h, hashes, nil
}

// shortestStretch is the fewest commits in which a slowdown is planted.
const shortestStretch = 50

// plantAndScore cuts a history into stretches of about 100 commits. In each, every metric is slowed
// down once, a quarter of them at a time, each at its own commit.
//
// The history's own steps are unknown, so what is reported without a slowdown counts neither way.
// Only the false steps that planting brings about are counted.
func (e evaluator) plantAndScore(ctx context.Context, h history, slowdown float64) (total score, err error) {
	const turns = 4
	n := len(h[0].values)
	stretches := max(1, n/commits)
	for s := range stretches {
		from, to := n*s/stretches, n*(s+1)/stretches
		stretch := h.between(from, to)
		if len(stretch) == 0 {
			continue
		}
		own, err := e.detect(ctx, stretch, to-from)
		if err != nil {
			return score{}, err
		}
		for i := range stretch {
			for _, f := range own[i] {
				stretch[i].maybe = append(stretch[i].maybe, f.at)
			}
		}
		for turn := range turns {
			planted := slices.Clone(stretch)
			for i := turn; i < len(planted); i += turns {
				at := somewhere(e.random, to-from)
				if !isNear(at, planted[i].maybe, labelMargin) && !math.IsNaN(planted[i].values[at]) {
					planted[i] = planted[i].slowedAt(at, slowdown)
				}
			}
			result, err := e.score(ctx, planted, exactMargin)
			if err != nil {
				return score{}, err
			}
			total.add(result)
		}
	}
	return total, nil
}

// between returns a stretch of the metrics that have positive results for nine in ten of its commits.
func (h history) between(from, to int) (stretch history) {
	for _, m := range h {
		m.values = m.values[from:to]
		usable := len(slices.DeleteFunc(slices.Clone(m.values), func(v float64) bool { return !(v > 0) }))
		if to-from >= shortestStretch && 10*usable >= 9*(to-from) {
			stretch = append(stretch, m)
		}
	}
	return stretch
}

// label is the truth about one metric: the first commits after its steps, and after its doubtful ones.
type label struct {
	metric       string
	steps, maybe []string
}

// readLabels reads a CSV with the header file,metric,steps,maybe, and returns its rows by file name.
// The last two columns are lists of hashes with spaces between them. Lines that start with # are comments.
func readLabels(path string) (map[string][]label, error) {
	if path == "" {
		return nil, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	reader := csv.NewReader(f)
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) == 0 || !slices.Equal(rows[0], []string{"file", "metric", "steps", "maybe"}) {
		return nil, fmt.Errorf("%s must start with the header file,metric,steps,maybe", path)
	}
	labels := map[string][]label{}
	for _, row := range rows[1:] {
		labels[row[0]] = append(labels[row[0]], label{row[1], strings.Fields(row[2]), strings.Fields(row[3])})
	}
	return labels, nil
}

// withLabels returns the history with its true steps. Metrics without a label are not scored.
func withLabels(h history, hashes []string, labels []label) (history, error) {
	if len(labels) == 0 {
		return nil, fmt.Errorf("the labels have no row for a file of this name")
	}
	h = slices.Clone(h)
	for i := range h {
		h[i].unscored = true
	}
	for _, l := range labels {
		i := slices.IndexFunc(h, func(m metric) bool { return m.name == l.metric })
		if i < 0 {
			return nil, fmt.Errorf("there is no metric %q, which the labels name", l.metric)
		}
		var indexes []int
		for _, prefix := range slices.Concat(l.steps, l.maybe) {
			at := slices.IndexFunc(hashes, func(hash string) bool { return strings.HasPrefix(hash, prefix) })
			if at < 0 {
				return nil, fmt.Errorf("there is no commit %s, which the labels name", prefix)
			}
			indexes = append(indexes, at)
		}
		h[i].unscored, h[i].steps, h[i].maybe = false, indexes[:len(l.steps)], indexes[len(l.steps):]
	}
	return h, nil
}
