package attribute

import "math"

// split is a commit whose result would divide the suspects.
type split struct {
	at    int
	share float64 // of the suspects' weight, that it contains
}

// rounding is the error up to which two shares are equal.
const rounding = 1e-12

// spread takes up to n splits that divide the suspects as evenly as they can. The splits must be
// in order of share.
func spread(splits []split, n int) (picks []int) {
	n = min(n, len(splits))
	done := 0.0
	for ; n > 0; n-- {
		goal, best := done+(1-done)/float64(n+1), 0
		for i, s := range splits[:len(splits)-n+1] { // the picks to come need one each
			if math.Abs(s.share-goal) < math.Abs(splits[best].share-goal)-rounding {
				best = i
			}
		}
		picks, done, splits = append(picks, splits[best].at), splits[best].share, splits[best+1:]
	}
	return picks
}

// shareBudget divides a budget among findings, none of which gets more than it needs. The urgent
// ones take turns until they need no more, and then the others do.
func shareBudget(budget int, needs []int, urgent []bool) []int {
	shares := make([]int, len(needs))
	for _, turn := range []bool{true, false} {
		for before := -1; budget != before; {
			before = budget
			for i := range needs {
				if budget > 0 && shares[i] < needs[i] && urgent[i] == turn {
					shares[i]++
					budget--
				}
			}
		}
	}
	return shares
}
