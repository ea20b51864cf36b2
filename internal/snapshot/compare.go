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
// A kind of fact that only one side has is not a change, except for a failed health check, a faulty
// GPU or container, or a busy GPU.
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

// add records a difference, unless the two values are equal.
func (c *comparison) add(fact, before, after string) {
	if before != after {
		c.differences = append(c.differences, Difference{fact, before, after})
	}
}

// problem records a difference in a fact if describe says that it is bad on either side. A side
// that does not have the fact is shown as "unknown".
func (c *comparison) problem(fact string, describe func(*Snapshot) (text string, bad bool)) {
	before, wasBad := describe(c.before)
	after, isBad := describe(c.after)
	if wasBad || isBad {
		c.add(fact, cmp.Or(before, unknown), cmp.Or(after, unknown))
	}
}

// health records the health checks that fail on either side, and changes in the faulty GPUs and
// containers.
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

// load records a change in the number of busy GPUs.
func (c *comparison) load() {
	c.problem("busy_gpus", func(s *Snapshot) (string, bool) {
		if busy, known := s.busyGPUs(); known {
			return strconv.Itoa(busy), busy > 0
		}
		return "", false
	})
}

// counts records changes in the numbers of nodes, GPUs and containers. Zero usually means that a
// snapshot does not list them, so a change from or to zero counts only if both snapshots have node
// headings.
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

// inventory records a change in a list of GPU models or images, if both snapshots have one and the
// lists differ in more than the hash of the commit under test.
func (c *comparison) inventory(fact, before, after string) {
	if before != "" && after != "" && !c.differOnlyInCommit(before, after) {
		c.add(fact, before, after)
	}
}

// settings records the changes in key=value settings, except those that isNoise rejects and the
// failed health checks, which health has recorded.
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

// valueOr returns a key's values for display, or "absent" or "empty".
func valueOr(values valueSets, key string) string {
	if values[key] == nil {
		return absent
	}
	return cmp.Or(values.get(key), "empty")
}

// memory records the GPU whose memory in use changed most, if by over 10% and over 1 GiB. If the
// snapshots have no GPU in common, as when the nodes were renamed, it compares the averages.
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

// packages records the packages that were added, removed or changed, other than the one under test.
// Both snapshots must list packages.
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

// isUnderTest reports whether two versions of a package are builds of the commits under test, so
// that their difference is expected. That is so if either version names its snapshot's commit, or
// if both were built from a checkout and the later one names no other commit.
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

// mentions reports whether value contains the commit's hash, whole or short.
func mentions(value, commit string) bool { return withoutCommit(value, commit) != value }

// withoutCommit replaces the commit's hash in value, whole or short, with "COMMIT".
func withoutCommit(value, commit string) string {
	return hexRun.ReplaceAllStringFunc(value, func(run string) string {
		if commit != "" && (strings.HasPrefix(commit, run) || strings.HasPrefix(run, commit)) {
			return "COMMIT"
		}
		return run
	})
}

// keysOf returns the sorted union of the keys of a and b.
func keysOf(a, b valueSets) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
