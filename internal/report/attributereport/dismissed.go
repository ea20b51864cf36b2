package attributereport

import (
	"strconv"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/words"
)

// dismissedFacts returns a line for the report's footer for each cause of dismissed jumps, with the
// metrics that had them.
func dismissedFacts(all []attribute.Dismissal) (facts []report.Fact) {
	for _, kind := range []struct {
		cause         attribute.Cause
		label, reason string
	}{
		{attribute.SharedSwitch, "Machine", "they switch back and forth together with other metrics"},
		{attribute.NamedMachine, "Machine", "the results name different processors, which explains them"},
		{attribute.OtherJob, "Machine", "they lie between jobs with no commit in common, and jobs differ that much"},
		{attribute.Rounding, "Rounding", "the values switch back and forth in their last digit"},
	} {
		var names []string
		for _, d := range all {
			if d.Cause == kind.cause {
				names = append(names, strconv.Quote(d.Metric))
			}
		}
		if names != nil {
			facts = append(facts, report.Fact{Label: kind.label, Text: "jumps in " + words.Some(names) + " are not attributed to a commit: " + kind.reason})
		}
	}
	return facts
}
