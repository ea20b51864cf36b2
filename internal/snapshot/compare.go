package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A change in the GPU memory in use is reported only if it exceeds both a fraction and an amount.
const (
	largeShift    = 0.1
	largeShiftMiB = 1024
)

// What a Difference shows for a snapshot that has no value.
const (
	unknown = "unknown"
	absent  = "absent"
)

// Difference is a fact that can explain a change in results.
type Difference struct{ Fact, Before, After string }

// Compare returns what changed in the machine, the most serious first. Either snapshot may be nil.
// A kind of fact that only one side has is not a change, except for a failed health check, a
// fault or a busy GPU.
func Compare(before, after *Snapshot) []Difference {
	c := comparison{before: cmp.Or(before, newSnapshot()), after: cmp.Or(after, newSnapshot())}
	c.health()
	c.load()
	c.counts()
	c.inventory("gpu_models", joinSorted(c.before.models()), joinSorted(c.after.models()))
	c.inventory("images", joinSorted(c.before.images()), joinSorted(c.after.images()))
	c.settings()
	c.memory()
	c.packages()
	return c.differences
}

type comparison struct {
	before, after *Snapshot
	differences   []Difference
}

func (c *comparison) add(fact, before, after string) {
	if before != after {
		c.differences = append(c.differences, Difference{fact, before, after})
	}
}

// problem compares a fact that is reported whenever it is bad on one side, even if the other side
// does not have it.
func (c *comparison) problem(fact string, describe func(*Snapshot) (text string, bad bool)) {
	before, wasBad := describe(c.before)
	after, isBad := describe(c.after)
	if wasBad || isBad {
		c.add(fact, cmp.Or(before, unknown), cmp.Or(after, unknown))
	}
}

func (c *comparison) health() {
	for _, key := range keysOf(c.before.settings, c.after.settings) {
		c.problem("health check "+key, func(s *Snapshot) (string, bool) { return s.settings.get(key), s.fails(key) })
	}
	c.problem("faults", func(s *Snapshot) (string, bool) {
		faults := joinSorted(s.faults())
		if faults == "" && len(s.gpus)+len(s.containers) > 0 {
			return "none", false
		}
		return faults, faults != ""
	})
}

func (c *comparison) load() {
	c.problem("busy_gpus", func(s *Snapshot) (string, bool) {
		if busy, known := s.busyGPUs(); known {
			return strconv.Itoa(busy), busy > 0
		}
		return "", false
	})
}

// counts compares the numbers of nodes, GPUs and containers. Zero usually means that a snapshot
// does not list them, so it counts only if both snapshots are cluster dumps with node headings.
func (c *comparison) counts() {
	count := func(fact string, before, after int) {
		if c.bothByNode() || (before > 0 && after > 0) {
			c.add(fact, strconv.Itoa(before), strconv.Itoa(after))
		}
	}
	count("nodes", len(c.before.nodes), len(c.after.nodes))
	count("gpus", len(c.before.gpus), len(c.after.gpus))
	count("containers", len(c.before.containers), len(c.after.containers))
}

func (c *comparison) bothByNode() bool { return len(c.before.nodes) > 0 && len(c.after.nodes) > 0 }

// inventory compares two lists of GPU models or images, if both snapshots have one.
func (c *comparison) inventory(fact, before, after string) {
	if before != "" && after != "" && !c.differOnlyInCommit(before, after) {
		c.add(fact, before, after)
	}
}

// settings adds the differences in key=value settings, apart from noise and from failed health checks.
func (c *comparison) settings() {
	before, after := c.before.settings, c.after.settings
	// A missing key is a change only if both snapshots are the same kind of dump. They are taken
	// to be if they share a key other than those that nvidia-smi gives.
	sameKind := c.bothByNode()
	for key := range before {
		if after[key] != nil && key != "driver" && key != "cuda" {
			sameKind = true
		}
	}
	for _, key := range keysOf(before, after) {
		old, now := valueOr(before, key), valueOr(after, key)
		switch {
		case c.before.fails(key) || c.after.fails(key): // reported already
		case (old == absent || now == absent) && (!sameKind || key == "driver" || key == "cuda"):
		case c.before.isHealthCheck(key) != c.after.isHealthCheck(key):
			c.add("health check "+key, old, now)
		case !isNoise(key, old, now) && !c.differOnlyInCommit(old, now):
			c.add(key, old, now)
		}
	}
}

func valueOr(values valueSets, key string) string {
	if values[key] == nil {
		return absent
	}
	return cmp.Or(values.get(key), "empty")
}

// memory reports the GPU whose memory in use changed most. If the snapshots have no GPU in common, as
// when the nodes were renamed, it compares the averages.
func (c *comparison) memory() {
	fact, before, after := "", 0, 0
	consider := func(name string, old, now int) {
		if shift := distance(old, now); old >= 0 && now >= 0 && shift > distance(before, after) &&
			shift > largeShiftMiB && float64(shift) > largeShift*float64(max(old, now)) {
			fact, before, after = name, old, now
		}
	}
	matched := false
	for _, id := range slices.SortedFunc(maps.Keys(c.before.gpus), func(a, b nodeItem) int { return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(a.id, b.id)) }) {
		if now, ok := c.after.gpus[id]; ok {
			matched = true
			consider("memory used by "+id.describe("GPU"), c.before.gpus[id].usedMiB, now.usedMiB)
		}
	}
	old, oldGPUs := c.before.memoryUsed()
	if now, gpus := c.after.memoryUsed(); !matched && oldGPUs > 0 && gpus > 0 {
		consider("memory used by the average GPU", old/oldGPUs, now/gpus)
	}
	c.add(fact, fmt.Sprintf("%d MiB", before), fmt.Sprintf("%d MiB", after))
}

func distance(a, b int) int { return max(a-b, b-a) }

func (c *comparison) packages() {
	before, after := c.before.packages, c.after.packages
	if len(before) == 0 || len(after) == 0 {
		return
	}
	for _, name := range keysOf(before, after) {
		if old, now := valueOr(before, name), valueOr(after, name); !c.isUnderTest(old, now) {
			c.add("package "+name, old, now)
		}
	}
}

var hexRun = regexp.MustCompile(`[0-9a-f]{7,}`)

// isUnderTest reports whether two versions are builds of the commits under test. A package built
// from a checkout is taken to be one, unless its version names another commit.
func (c *comparison) isUnderTest(before, after string) bool {
	if mentions(before, c.before.Commit) || mentions(after, c.after.Commit) {
		return true
	}
	namesAnother := c.after.Commit != "" && (describedCommit.MatchString(after) || (strings.Contains(after, "git+") && hexRun.MatchString(after)))
	return isLocalBuild(before) && isLocalBuild(after) && !namesAnother
}

// differOnlyInCommit reports whether two values differ only in naming the commit under test, as the
// tag of an image built from it does.
func (c *comparison) differOnlyInCommit(before, after string) bool {
	return withoutCommit(before, c.before.Commit) == withoutCommit(after, c.after.Commit)
}

func mentions(value, commit string) bool { return withoutCommit(value, commit) != value }

func withoutCommit(value, commit string) string {
	return hexRun.ReplaceAllStringFunc(value, func(run string) string {
		if commit != "" && (strings.HasPrefix(commit, run) || strings.HasPrefix(run, commit)) {
			return "COMMIT"
		}
		return run
	})
}

func keysOf(a, b valueSets) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
