// Package words phrases numbers and times for people.
package words

import (
	"fmt"
	"strings"
	"time"
)

// Count returns "1 commit" or "3 commits".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Span rounds a length of time to the one unit that suits it: "5 hours", "4 days".
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	switch d = d.Abs(); {
	case d < time.Hour:
		return Count(int(d/time.Minute), "minute")
	case d < day:
		return Count(int(d/time.Hour), "hour")
	}
	return Count(int(d.Round(day)/day), "day")
}

// Some lists the first few names, and counts the rest.
func Some(names []string) string {
	const most = 3
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
