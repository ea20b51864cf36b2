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

// CompareFacts returns the differences between two flat sets of facts, such as those that result
// files give, by the rules for a snapshot's settings. A fact that only one side has is no change.
func CompareFacts(before, after map[string]string) (differences []Difference) {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if now, known := after[name]; known && now != before[name] && !isNoise(name, before[name], now) {
			differences = append(differences, Difference{name, before[name], now})
		}
	}
	return differences
}
