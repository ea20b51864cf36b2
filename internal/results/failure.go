package results

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/results/format"
)

// What compilers, build tools, runtimes and shells print when they fail. Every line of a long log
// is checked, so regular expressions run only on lines that contain a literal.
var (
	failureStarts = []string{
		"--- FAIL", "panic: ", "test result: FAILED", "error[E", "fatal error: ", "CMake Error", "npm ERR!", "npm error", "##[error]",
		"Exception in thread", "Unhandled exception", "terminate called", "ninja: build stopped", "Build FAILED", "BUILD FAIL",
		"Killed", "Aborted", "Terminated",
	}
	failurePhrases = []string{
		"Traceback (most recent call last)", "Segmentation fault", "(core dumped)", ": *** ", ": command not found", ": No such file or directory",
	}
	// Some of these exclude a number after the colon, which is a figure such as "FAILED: 0".
	failurePatterns = []struct {
		literal string
		pattern *regexp.Regexp
	}{
		{"FAIL", regexp.MustCompile(`^FAIL(?:ED|URE)?(?:$|[:\s]+[^\s\d])`)},
		{"Error", regexp.MustCompile(`^[\w.]*Error(?: \[\w+\])?: \D`)},
		{"Exception: ", regexp.MustCompile(`^[\w.]*Exception: `)},
		{"error: ", regexp.MustCompile(`^error: \D`)},
		{"ERROR: ", regexp.MustCompile(`^ERROR: \D`)},
		{"error", regexp.MustCompile(`^\S+: (?:fatal )?error(?:: | [A-Z]+\d+:)`)},
		{"panicked at", regexp.MustCompile(`^thread '`)},
		{".go:", regexp.MustCompile(`^\S+\.go:\d+:\d+: `)},
		{"exit status ", regexp.MustCompile(`^exit status [1-9]`)},
		{"with exit code ", regexp.MustCompile(`with exit code [1-9]`)},
	}
)

// showsFailure reports whether a line says that a build or a program failed.
func showsFailure(text string) bool {
	for _, sign := range failurePatterns {
		if format.MatchAround(sign.literal, sign.pattern, text) != nil {
			return true
		}
	}
	return slices.ContainsFunc(failureStarts, func(start string) bool { return strings.HasPrefix(text, start) }) ||
		slices.ContainsFunc(failurePhrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func describeFailure(line int, text string) string {
	return fmt.Sprintf("line %d says %.100q", line, text)
}
