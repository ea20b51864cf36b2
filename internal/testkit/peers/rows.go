//go:build unix

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// row is a line of the table. Its inputs are made only if it is run.
type row struct {
	name, peer string
	target     target
	prepare    func() (comparison, error)
}

const (
	logEntries    = 133
	recentEntries = 200
	pathWindow    = 2000
	smallHistory  = 10_000
	largeHistory  = 1_000_000
	unknownEntry  = "5f0c1d2e3b4a59687766554433221100aabbccdd Tune a part that never landed (#99999999)"
)

func (b *bench) rows() []row {
	const smaller = "The same in 10,000"
	followsWindow, scales := target{timeRatio: 2, mb: 100}, target{timeRatio: 12, memoryRatio: 12}
	return slices.Concat([]row{
		{"A nightly log", "A shell loop of git", target{timeRatio: 0.1}, b.againstLoop},
		{"2,000 commits, a pathspec, reverts", "`git log`, `git patch-id`", target{timeRatio: 0.25}, b.againstPatchID},
		{"200 entries in 1,000,000 commits", smaller, followsWindow, b.inHistories(linear)},
		{"200 entries in 1,000,000, overlapping merges", smaller, followsWindow, b.inHistories(merges)},
		{"200 entries in 1,000,000, one more unknown", smaller, followsWindow, b.inHistories(linear, unknownEntry)},
		{"100,000 entries, most stale", "10,000 entries", scales, b.ofEntries(false)},
		{"100,000 entries, all recent", "10,000 entries", scales, b.ofEntries(true)},
		{"A 1 GiB job log", "`grep -cE`", target{timeRatio: 2, mb: 64}, b.againstGrep},
		{"`attribute`, 10,000 commits, 100 metrics", "1,000 commits", target{timeRatio: 15}, b.ofResults},
	}, b.growthRows(), b.overheadRows())
}

func (b *bench) perfprune(command, repo string, args ...string) []string {
	return append([]string{b.binary, command, "--repo", repo, "--source", "git", "--format", "json"}, args...)
}

func script(text string, args ...string) []string {
	return append([]string{"bash", "-e", "-o", "pipefail", "-c", text, "peer"}, args...)
}

func (b *bench) projectClone() (string, error) {
	if b.clone != "" {
		return b.clone, nil
	}
	return b.repository(project, 5000)
}

// loopScript is told the baseline, which perfprune has to find.
const loopScript = `
grep -oE '\b[0-9a-f]{40} ' "$3" | while read -r hash; do
	if git -C "$1" merge-base --is-ancestor "$hash" "$2"; then verdict=stale; else verdict=recent; fi
	git -C "$1" log -1 --format="$verdict %H %cI %s" "$hash"
done`

func (b *bench) againstLoop() (c comparison, err error) {
	repo, err := b.projectClone()
	log := b.log
	if err == nil && log == "" {
		log, err = b.listing(repo, logEntries)
	}
	if err != nil {
		return c, err
	}
	c.ours, c.check = b.perfprune("prune", repo, log), agreesWithLoop
	baseline, err := b.baselineOf(c.ours)
	c.theirs = script(loopScript, repo, baseline, log)
	return c, err
}

// baselineOf runs prune, and returns the hash of the baseline that it chose.
func (b *bench) baselineOf(command []string) (string, error) {
	_, printed, err := b.measure(command)
	if err != nil {
		return "", err
	}
	result, err := parsePruned(printed)
	return result.Baseline.SHA, err
}

// patchIDScript leaves out the prefixes a/ and b/, as -R would swap them.
const patchIDScript = `
cd "$1"; range=$2; shift 2
git log --format='path %H' "$range" -- "$@"
git log -p --no-prefix "$range" | git patch-id --stable | sed 's/^/forward /'
git log -p --no-prefix -R "$range" | git patch-id --stable | sed 's/^/reversed /'`

func (b *bench) againstPatchID() (comparison, error) {
	repo, err := b.projectClone()
	baseline := fmt.Sprint("HEAD~", pathWindow)
	ours, theirs := b.perfprune("prune", repo, "--baseline", baseline), script(patchIDScript, repo, baseline+"..HEAD")
	for _, path := range strings.Fields("**/*.py :!docs/* :!tests/* :!examples/* :!benchmarks/*") {
		ours, theirs = append(ours, "--path", path), append(theirs, path)
	}
	return comparison{ours: ours, theirs: theirs, check: agreesWithPatchID}, err
}

// side is a prune command, and the number of entries that must get each reason.
type side struct {
	command []string
	reasons map[string]int
}

// bySize compares perfprune on a large input with perfprune on a small one.
func bySize(large, small int, prepare func(size int) (side, error)) (comparison, error) {
	ours, err := prepare(large)
	if err != nil {
		return comparison{}, err
	}
	theirs, err := prepare(small)
	return comparison{ours: ours.command, theirs: theirs.command, check: func(a, b []byte) error {
		return errors.Join(hasReasons(a, ours.reasons), hasReasons(b, theirs.reasons))
	}}, err
}

func (b *bench) inHistories(s shape, unknown ...string) func() (comparison, error) {
	reasons := map[string]int{"recent": windowSize, "in-baseline": recentEntries - windowSize, "unknown": len(unknown)}
	return func() (comparison, error) {
		return bySize(largeHistory, smallHistory, func(commits int) (side, error) {
			repo, err := b.repository(s, commits)
			if err != nil {
				return side{}, err
			}
			log, err := b.listing(repo, recentEntries, unknown...)
			return side{b.perfprune("prune", repo, log), reasons}, err
		})
	}
}

func (b *bench) ofEntries(allRecent bool) func() (comparison, error) {
	return func() (comparison, error) {
		repo, err := b.repository(linear, largeHistory)
		if err != nil {
			return comparison{}, err
		}
		return bySize(100_000, 10_000, func(entries int) (side, error) {
			log, err := b.listing(repo, entries)
			if allRecent {
				return side{b.perfprune("prune", repo, log, "--baseline", fmt.Sprint("HEAD~", entries)), map[string]int{"recent": entries}}, err
			}
			return side{b.perfprune("prune", repo, log), map[string]int{"recent": windowSize, "in-baseline": entries - windowSize}}, err
		})
	}
}

func (b *bench) againstGrep() (comparison, error) {
	repo, err := b.repository(linear, smallHistory)
	if err != nil {
		return comparison{}, err
	}
	log, err := b.jobLog(repo, logEntries, 1<<30)
	return comparison{ours: b.perfprune("prune", repo, log), theirs: []string{"grep", "-cE", "[0-9a-f]{40} ", log}, check: func(ours, theirs []byte) error {
		if string(theirs) != fmt.Sprintln(logEntries) {
			return fmt.Errorf("grep counts %q lines, not %d", theirs, logEntries)
		}
		return hasReasons(ours, map[string]int{"recent": windowSize, "in-baseline": logEntries - windowSize})
	}}, err
}

func (b *bench) ofResults() (comparison, error) {
	repo, err := b.repository(linear, largeHistory)
	if err != nil {
		return comparison{}, err
	}
	var commands [2][]string
	var culprits [2]map[string]string
	for i, commits := range []int{10_000, 1000} {
		var path string
		path, culprits[i], err = b.results(repo, commits)
		if err != nil {
			return comparison{}, err
		}
		commands[i] = b.perfprune("attribute", repo, path, "--baseline", fmt.Sprint("HEAD~", commits-1))
	}
	return comparison{ours: commands[0], theirs: commands[1], check: func(ours, theirs []byte) error {
		return errors.Join(blames(ours, culprits[0]), blames(theirs, culprits[1]))
	}}, nil
}
