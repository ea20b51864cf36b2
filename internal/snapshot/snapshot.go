// Package snapshot reads descriptions of the machine that a benchmark ran on, and says how two
// of them differ in ways that can move a result. It reads no files or history itself, and may
// import only history, textio and the packages below them.
package snapshot

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// ErrUnrecognized is wrapped by the error of Read when the content is no environment snapshot.
var ErrUnrecognized = errors.New("no environment snapshot found")

// busyPercent is the utilization from which a GPU is taken to have other work.
const busyPercent = 10

// Snapshot is what is known about the machine of one run.
type Snapshot struct {
	// Facts is the flat summary shown to users. Counts are ints and the rest are strings.
	Facts map[string]any
	// Commit is the hash, whole or short, of the commit under test. Read takes it from a line such
	// as commit=HASH, and a caller that knows better may set it. It lets Compare tell what was
	// built from that commit from a dependency that was built from source.
	Commit string

	nodes      map[string]bool
	gpus       map[nodeItem]gpu
	containers map[nodeItem]container
	packages   valueSets
	settings   valueSets // key=value lines, and what the GPU tools say of the whole machine
}

// nodeItem identifies a GPU by its node and index, or a container by its node and name.
type nodeItem struct{ node, id string }

type gpu struct {
	model       string
	usedMiB     int // -1 if not shown
	utilization int // percent; -1 if not shown
	fault       string
}

type container struct{ image, fault string }

// valueSets holds a set of values for each key, because the nodes of a cluster can disagree.
type valueSets map[string]map[string]bool

func (v valueSets) add(key, value string) {
	if v[key] == nil {
		v[key] = map[string]bool{}
	}
	v[key][value] = true
}

func (v valueSets) addAll(other valueSets) {
	for key, values := range other {
		for value := range values {
			v.add(key, value)
		}
	}
}

func (v valueSets) get(key string) string { return joinSorted(v[key]) }

func joinSorted(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), ", ") }

func newSnapshot() *Snapshot {
	return &Snapshot{
		nodes: map[string]bool{}, gpus: map[nodeItem]gpu{}, containers: map[nodeItem]container{},
		packages: valueSets{}, settings: valueSets{},
	}
}

// addGPU records a GPU. If it was seen before, the higher memory use and utilization are kept.
func (s *Snapshot) addGPU(id nodeItem, g gpu) {
	if old, seen := s.gpus[id]; seen {
		g = gpu{cmp.Or(old.model, g.model), max(old.usedMiB, g.usedMiB), max(old.utilization, g.utilization), cmp.Or(old.fault, g.fault)}
	}
	s.gpus[id] = g
}

// Merge returns a new snapshot that combines the snapshots of one commit. It skips nil ones, and
// returns nil if all are nil.
func Merge(parts ...*Snapshot) *Snapshot {
	if !slices.ContainsFunc(parts, func(s *Snapshot) bool { return s != nil }) {
		return nil
	}
	all := newSnapshot()
	for _, part := range parts {
		if part == nil {
			continue
		}
		all.Commit = cmp.Or(all.Commit, part.Commit)
		maps.Copy(all.nodes, part.nodes)
		maps.Copy(all.containers, part.containers)
		all.packages.addAll(part.packages)
		all.settings.addAll(part.settings)
		for id, g := range part.gpus {
			all.addGPU(id, g)
		}
	}
	all.summarize()
	return all
}

// summarize rebuilds s.Facts from the unexported fields.
func (s *Snapshot) summarize() {
	s.Facts = map[string]any{}
	checks := 0
	for key := range s.settings {
		value := s.settings.get(key)
		s.Facts[key] = value
		if n, err := strconv.Atoi(value); err == nil && slices.Contains([]string{"nodes", "gpus", "containers"}, key) {
			s.Facts[key] = n
		}
		if s.isHealthCheck(key) {
			checks++
		}
	}
	for name := range s.packages {
		s.Facts["package "+name] = s.packages.get(name)
	}
	for fact, n := range map[string]int{
		"nodes": len(s.nodes), "gpus": len(s.gpus), "containers": len(s.containers), "packages": len(s.packages), "health_checks": checks,
	} {
		if n > 0 {
			s.Facts[fact] = n
		}
	}
	for fact, text := range map[string]string{"images": joinSorted(s.images()), "gpu_models": joinSorted(s.models()), "faults": joinSorted(s.faults())} {
		if text != "" {
			s.Facts[fact] = text
		}
	}
	if busy, known := s.busyGPUs(); known {
		s.Facts["busy_gpus"] = busy
	}
	if used, gpus := s.memoryUsed(); gpus > 0 {
		s.Facts["gpu_memory_used_mib"] = used
	}
}

func (s *Snapshot) images() map[string]bool {
	images := map[string]bool{}
	for _, c := range s.containers {
		images[c.image] = true
	}
	return images
}

func (s *Snapshot) models() map[string]bool {
	models := map[string]bool{}
	for _, g := range s.gpus {
		if g.model != "" {
			models[g.model] = true
		}
	}
	return models
}

// busyGPUs counts the GPUs at busyPercent or more. Known is false if no GPU shows its utilization.
func (s *Snapshot) busyGPUs() (busy int, known bool) {
	for _, g := range s.gpus {
		known = known || g.utilization >= 0
		if g.utilization >= busyPercent {
			busy++
		}
	}
	return busy, known
}

// memoryUsed returns the total GPU memory in use, and the number of GPUs that show theirs.
func (s *Snapshot) memoryUsed() (mib, gpus int) {
	for _, g := range s.gpus {
		if g.usedMiB >= 0 {
			mib, gpus = mib+g.usedMiB, gpus+1
		}
	}
	return mib, gpus
}

// faults lists the containers and GPUs that report a fault.
func (s *Snapshot) faults() map[string]bool {
	faults := map[string]bool{}
	for id, c := range s.containers {
		if c.fault != "" {
			faults[id.describe("container")+": "+c.fault] = true
		}
	}
	for id, g := range s.gpus {
		if g.fault != "" {
			faults[id.describe("GPU")+": "+g.fault] = true
		}
	}
	return faults
}

func (id nodeItem) describe(kind string) string {
	if id.node == "" {
		return kind + " " + id.id
	}
	return kind + " " + id.id + " on " + id.node
}
