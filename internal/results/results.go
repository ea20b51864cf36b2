// Package results reads the files that benchmark tools write. It recognizes the format by content,
// and gives every figure a key that is the same from run to run, a unit and a direction. A
// benchmark that failed is left out with a warning, and never becomes a zero.
//
// This package decodes the input, applies the limits and passes lines or JSON objects to the
// formats in registry.go. Each format is a subpackage of this one, written against package format.
// None of them uses git or the network, or opens a file by itself. They may import only the
// layers below results in docs/architecture.md.
package results

import (
	"errors"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Errors that Read and ReadFolder wrap.
var (
	// ErrUnrecognized means that the content is in no known format.
	ErrUnrecognized = errors.New("no benchmark results found")
	// ErrFailedRun is wrapped together with ErrUnrecognized if the content shows a failed build, a crash or cut-off JSON.
	ErrFailedRun = errors.New("the run failed")
	// ErrTooLarge means that the content looks like results and is past the size limit.
	ErrTooLarge = errors.New("it is larger than 256 MiB, the limit for a result file")
)

// File is the content of a result file or folder.
type File struct {
	Format string
	// Runs has one run for each commit that the file names, or one run without a commit. A run has
	// failed if it has no metrics or if the tool said so. A blank file has no runs.
	Runs     []measure.Run
	Warnings []string // each starts with the file's name
}

func fileOf(out *format.Output) *File {
	runs, warnings := out.Result()
	return &File{Format: strings.Join(out.Formats(), ", "), Runs: runs, Warnings: warnings}
}
