// Package usage marks the errors that the user can correct by changing an option or an input.
// They end in exit status 2. Any other error is a failure of the repository, the network or
// the disk, and ends in 3. The package also words suggestions for a mistyped value. It imports no
// other package of perfprune.
package usage

import (
	"errors"
	"fmt"
)

// classified is an error whose exit status has been decided.
type classified struct {
	error
	isMistake bool
}

func (c classified) Unwrap() error { return c.error }

// Errorf is fmt.Errorf for a user's mistake. The message should name the value at fault and
// say what would work.
func Errorf(format string, args ...any) error {
	return classified{fmt.Errorf(format, args...), true}
}

// AsFailure wraps err so that Is reports false and the exit status is 3, even if err is or wraps a
// user's mistake. err must not be nil.
func AsFailure(err error) error { return classified{err, false} }

// Is reports whether err is, or wraps, a user's mistake. The outermost Errorf or AsFailure decides.
func Is(err error) bool {
	c, ok := errors.AsType[classified](err)
	return ok && c.isMistake
}
