package search

import (
	"math"
)

// Split is a candidate for the next commit to measure.
type Split struct {
	// Commit is an index into the caller's own list of commits.
	Commit int
	// Share is the part of the suspects' total weight that lies in this commit and its ancestors,
	// from 0 to 1.
	Share float64
}

// ShareTolerance is the rounding error up to which two shares are equal.
const ShareTolerance = 1e-12

// Spread picks up to n commits that divide the suspects' weight as evenly as they can. For n = 1
// that is the weighted median. The splits must be sorted by ascending share.
func Spread(splits []Split, n int) (commits []int) {
	covered := 0.0
	for n = min(n, len(splits)); n > 0; n-- {
		goal, best := covered+(1-covered)/float64(n+1), 0
		for i, s := range splits[:len(splits)-n+1] { // each later pick needs a split too
			if math.Abs(s.Share-goal) < math.Abs(splits[best].Share-goal)-ShareTolerance {
				best = i
			}
		}
		commits = append(commits, splits[best].Commit)
		covered, splits = splits[best].Share, splits[best+1:]
	}
	return commits
}
