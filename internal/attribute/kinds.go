package attribute

import (
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/ingest"
)

// hardwareFacts are the machine facts that identify a kind of runner. Software versions are left
// out, because they change permanently and not back and forth; the report lists them with the step.
var hardwareFacts = []string{"cpu", "cpus", "gpu"}

// machineKinds holds the kind of hardware of each run whose results name it.
type machineKinds struct {
	runsAt map[int][]*ingest.Run
	kinds  map[*ingest.Run]string
}

// machineKinds works out the kind of hardware of each run from its hardwareFacts. The result is
// empty unless there are at least two kinds.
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

// of returns the kind of hardware at each point of a chain, or nil if no kinds are known. It is ""
// for a point whose runs were on different kinds.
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
