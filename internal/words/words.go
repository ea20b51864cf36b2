// Package words formats counts, durations and lists for messages. It imports only the standard library.
package words

import (
	"fmt"
	"strings"
	"time"
)

// Count returns n and the noun, with an "s" unless n is 1: "1 commit", "3 commits".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Span formats a duration in minutes, hours or days, whichever is the largest that fits: "5 hours",
// "4 days". It ignores the sign. Days are rounded to the nearest, and the others down.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	d = d.Abs()
	switch {
	case d < time.Hour:
		return Count(int(d/time.Minute), "minute")
	case d < day:
		return Count(int(d/time.Hour), "hour")
	}
	return Count(int(d.Round(day)/day), "day")
}

// Some lists the first three names and counts the rest: "a, b, c and 2 more".
func Some(names []string) string {
	const most = 3
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
