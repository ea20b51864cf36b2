package report

import (
	"fmt"
	"io"

	"github.com/perfprune/perfprune/internal/window"
)

// Listing writes a queue for a shell loop: a hash and a subject on each line.
func Listing(w io.Writer, queue []window.Summary) error {
	for _, c := range queue {
		if _, err := fmt.Fprintln(w, c.Hash, Plain(c.Subject)); err != nil {
			return err
		}
	}
	return nil
}

// maxMatrixJobs is GitHub's limit. A larger matrix fails the whole run.
const maxMatrixJobs = 256

// Matrix writes a queue as the JSON of an Actions matrix, on one line. If the queue has over 256
// commits, it silently takes 256 evenly spaced ones, including both ends; call MatrixWarning to
// tell the user.
func Matrix(w io.Writer, queue []window.Summary) error {
	type job struct {
		SHA  string  `json:"sha"`
		PR   *int    `json:"pr"`
		Base *string `json:"base"`
	}
	jobs := make([]job, min(len(queue), maxMatrixJobs))
	for i := range jobs {
		c := queue[i*(len(queue)-1)/max(1, len(jobs)-1)]
		jobs[i] = job{c.Hash.String(), OrNull(c.PR), JSONHash(c.Base)}
	}
	return WriteJSON(w, map[string][]job{"include": jobs}, "")
}

// MatrixWarning returns a warning if Matrix leaves out part of the queue, and otherwise none.
func MatrixWarning(queue []window.Summary) []string {
	if len(queue) <= maxMatrixJobs {
		return nil
	}
	return []string{fmt.Sprintf("GitHub runs at most %d jobs, so the matrix holds %[1]d of the %d queued commits, evenly spread; "+
		"--budget %[1]d with --measured reaches the others in later runs", maxMatrixJobs, len(queue))}
}
