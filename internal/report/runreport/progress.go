package runreport

import (
	"fmt"
	"time"

	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/search"
	"github.com/perfprune/perfprune/internal/words"
)

// StatusLine says what a job is doing, for a terminal line that is rewritten.
func StatusLine(p job.Progress) string {
	doing := "running"
	if p.Building {
		doing = "building"
	}
	line := fmt.Sprintf("run %d: %s %s, %s", p.Number, doing, p.Commit.Short(), purpose(p))
	if p.TimeLeft > 0 {
		line += ", ~" + duration(p.TimeLeft) + " left"
	}
	return line
}

// LogLine describes a run that has ended, for a CI log.
func LogLine(p job.Progress) string {
	outcome := "ok in " + duration(p.Elapsed)
	if p.Status != measure.Succeeded {
		outcome = fmt.Sprintf("%s (%s)", p.Status, p.Reason)
	}
	return fmt.Sprintf("run %d: %s, %s: %s", p.Number, p.Commit.Short(), purpose(p), outcome)
}

func purpose(p job.Progress) string {
	switch {
	case p.Suspects <= 1:
		return string(p.Purpose)
	case p.Purpose == search.Failing:
		return fmt.Sprintf("%s among %s", p.Purpose, words.Count(p.Suspects, "commit"))
	}
	return fmt.Sprintf("%s %s", p.Purpose, words.Count(p.Suspects, "commit"))
}

func duration(d time.Duration) string {
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < 2*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.1f h", d.Hours())
}
