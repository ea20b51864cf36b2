package attribute

import (
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/ingest"
)

// hardwareFacts are the machine facts that tell kinds of runner apart. Versions of software do not:
// they change for good, and the report lists them beside the step.
var hardwareFacts = []string{"cpu", "cpus", "gpu"}

// machineKinds has the kind of machine of each run that names one.
type machineKinds struct {
	runsAt map[int][]*ingest.Run
	kinds  map[*ingest.Run]string
}

// machineKinds has no kinds unless there are at least two.
func (t *timeline) machineKinds() machineKinds {
	kinds, distinct := map[*ingest.Run]string{}, map[string]bool{}
	for _, runs := range t.runsAt {
		for _, run := range runs {
			var kind strings.Builder
			for _, fact := range hardwareFacts {
				if value := run.Machine[fact]; value != "" {
					kind.WriteString(fact + "=" + value + "\n")
				}
			}
			if kind.Len() > 0 {
				kinds[run], distinct[kind.String()] = kind.String(), true
			}
		}
	}
	if len(distinct) < 2 {
		return machineKinds{}
	}
	return machineKinds{t.runsAt, kinds}
}

// of returns the kind of each point of a chain, or nil if no kinds are known. A point whose runs
// were on different kinds has none.
func (m machineKinds) of(c *chain) []string {
	if m.kinds == nil {
		return nil
	}
	all := make([]string, len(c.at))
	for i, at := range c.at {
		var kinds []string
		for _, run := range m.runsAt[at] {
			if len(m.runsAt[at]) == 1 || c.isIn(run) {
				kinds = append(kinds, m.kinds[run])
			}
		}
		kinds = slices.Compact(kinds)
		if len(kinds) == 1 {
			all[i] = kinds[0]
		}
	}
	return all
}
