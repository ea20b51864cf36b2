package finding

import (
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
)

// Reopen clears the record of f's fix, and of any partial recovery of its metrics.
func (f *Finding) Reopen() {
	f.FixedAt, f.FixedBy = history.Hash{}, nil
	for i := range f.Metrics {
		f.Metrics[i].Recovered = 0
	}
}

// ReportAt clears Unreported. If that was set, it moves the fix or else the confirmation to head,
// so that the job at head reports f as fixed or as new.
func (f *Finding) ReportAt(head history.Hash) {
	switch {
	case !f.Unreported:
	case f.IsFixed():
		f.FixedAt = head
	default:
		f.ConfirmedAt = head
	}
	f.Unreported = false
}

// ApplyDirections updates f for the user's --higher-is-better and --lower-is-better, which better
// returns for each metric, or Unknown if neither names it. A metric whose direction is reversed has
// its size and verdict reversed. If that turns an improvement into a regression or the reverse, f
// is reopened and, if it was confirmed, is new at head.
func (f *Finding) ApplyDirections(better func(Metric) measure.Direction, head history.Hash) {
	for i := range f.Metrics {
		m := &f.Metrics[i]
		direction := better(*m)
		if direction == measure.Unknown || (direction == measure.Higher) == (m.Direction == measure.Higher) {
			continue
		}
		m.Direction, m.Size, m.Recovered = direction, -m.Size, 0
		switch m.Verdict {
		case measure.Worse:
			m.Verdict = measure.Better
		case measure.Better:
			m.Verdict = measure.Worse
		}
	}
	if f.Kind == Failure || KindOf(f.Metrics) == f.Kind {
		return
	}
	f.Kind = KindOf(f.Metrics)
	f.Reopen()
	if f.IsConfirmed() {
		f.ConfirmedAt = head
	}
}
