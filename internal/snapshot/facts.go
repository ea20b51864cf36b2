package snapshot

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// LastingFacts returns the facts that are expected to stay the same from run to run on one
// machine. It leaves out dates, run numbers, memory in use and the package under test.
func (s *Snapshot) LastingFacts() map[string]string {
	facts := map[string]string{}
	for name, fact := range s.Facts {
		value := fmt.Sprint(fact)
		underTest := strings.HasPrefix(name, "package ") && (isLocalBuild(value) || mentions(value, s.Commit))
		if name != "gpu_memory_used_mib" && !underTest && !isVolatile(name) && !timeValue.MatchString(value) {
			facts[name] = withoutCommit(value, s.Commit)
		}
	}
	return facts
}

// CompareFacts is DiffFacts without the changes that say nothing about the machine, such as a new
// date or a small shift in free memory.
func CompareFacts(before, after map[string]string) []Difference {
	return slices.DeleteFunc(DiffFacts(before, after), func(d Difference) bool { return isNoise(d.Fact, d.Before, d.After) })
}

// DiffFacts returns every fact that both sides have with different values, sorted by name.
func DiffFacts(before, after map[string]string) (differences []Difference) {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if now, known := after[name]; known && now != before[name] {
			differences = append(differences, Difference{name, before[name], now})
		}
	}
	return differences
}
