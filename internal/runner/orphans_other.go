//go:build !linux

package runner

// Only Linux lets a process adopt its orphaned descendants. Elsewhere, a process that leaves its
// process group is not ended.

func adoptOrphans() {}

func protectFromChildren() {}

func killOrphans(string) {}
