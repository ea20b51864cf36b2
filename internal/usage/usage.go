// Package usage marks the errors that the user can mend by changing an option or an input.
// They end in exit status 2. Any other error is a failure of the repository, the network or
// the disk, and ends in 3.
package usage

import (
	"errors"
	"fmt"
)

type mistake struct{ error }

func (m mistake) Unwrap() error { return m.error }

// Errorf is fmt.Errorf for a user's mistake. The message should name the value at fault and
// say what would work.
func Errorf(format string, args ...any) error {
	return mistake{fmt.Errorf(format, args...)}
}

// Is reports whether err is, or wraps, a user's mistake.
func Is(err error) bool {
	return errors.As(err, new(mistake))
}
