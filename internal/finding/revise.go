package finding

import (
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
)

// Reopen forgets the fix, for a head whose history does not have it.
func (f *Finding) Reopen() {
	f.FixedAt, f.FixedBy = history.Hash{}, nil
	for i := range f.Metrics {
		f.Metrics[i].Recovered = 0
	}
}

// ReportAt makes an unreported confirmation or fix news at a later head.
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

// ApplyDirections applies the user's word on which way each metric is better; better returns Unknown where
// there is none. If that turns an improvement into a regression or the reverse, it is news at head.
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
