package results

// For the tests of the limits, which are in package results_test because resulttest imports this one.
const (
	MaxSize   = maxSize
	HeadSize  = headSize
	ProbeSize = probeSize
	MaxDepth  = maxDepth
)

var (
	ReadWithLimits = read
	Exceeds        = exceeds
)
