package attribute

import (
	"slices"

	"github.com/perfprune/perfprune/internal/changepoint"
	"github.com/perfprune/perfprune/internal/window"
)

// Dismissal summarizes the jumps of one metric, within the window, that detection put down to
// something other than the code, such as a change of machine. They have no suspects and do not fail
// the gate.
type Dismissal struct {
	Shift                // of the newest jump
	First window.Summary // the first commit after it
	Jumps int
	Cause Cause
}

// Cause is the reason why a jump was dismissed. The values appear in JSON.
type Cause string

// The causes of a dismissed jump, as package changepoint describes them.
const (
	SharedSwitch Cause = "shared-switch"
	NamedMachine Cause = "named-machine"
	OtherJob     Cause = "other-job"
	Rounding     Cause = "rounding"
)

var causes = map[changepoint.Cause]Cause{
	changepoint.SharedSwitch: SharedSwitch, changepoint.NamedMachine: NamedMachine,
	changepoint.OtherJob: OtherJob, changepoint.Rounding: Rounding,
}

// dismissalsOf returns one dismissal for each cause of a chain's recent jumps.
func (t *timeline) dismissalsOf(c *chain) (all []Dismissal) {
	for _, jump := range slices.Backward(c.Dismissed) {
		at, cause := c.at[jump.At], causes[jump.Cause]
		if !t.isRecent(at) || c.covered.Has(at) {
			continue
		}
		if i := slices.IndexFunc(all, func(d Dismissal) bool { return d.Cause == cause }); i >= 0 {
			all[i].Jumps++
		} else {
			all = append(all, Dismissal{c.shift(jump.Before, jump.After), t.summarize(at), 1, cause})
		}
	}
	return all
}
