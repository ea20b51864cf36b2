//go:build !conformance

package fakegithub

// conform checks nothing without the build tag: GitHub's descriptions are not part of the tree.
func conform(exchange) error { return nil }
