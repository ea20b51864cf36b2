// Package snapshot reads descriptions of the machine that a benchmark ran on, and says how two
// of them differ in ways that can move a result.
package snapshot

import "errors"

// ErrUnrecognized is wrapped by the error of Read when the content is no environment snapshot.
var ErrUnrecognized = errors.New("no environment snapshot found")

// Snapshot is what is known about the machine of one run.
type Snapshot struct {
	// Facts is the flat summary shown to users. Counts are ints and the rest are strings.
	Facts map[string]any
}

// Difference is a fact that can explain a change in results.
type Difference struct{ Fact, Before, After string }
