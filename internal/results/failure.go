package results

import (
	"fmt"
	"regexp"
	"strings"
)

// failureSigns are lines that compilers, build tools, runtimes and shells print when they fail. A
// pattern is tried only on lines that contain its literal, which keeps long logs quick.
var failureSigns = []struct {
	literal string
	pattern *regexp.Regexp
}{
	{"Traceback (", regexp.MustCompile(`Traceback \(most recent call last\)`)},
	{"FAIL", regexp.MustCompile(`^(?:--- )?FAIL(?:ED|URE)?(?:$|[:\s]+[^\s\d])|BUILD FAIL|^Build FAILED|^test result: FAILED`)},
	{"rror", regexp.MustCompile(`^(?:[\w.]*Error|error(?:\[E\d+\])?|fatal error)(?: \[\w+\])?: \D|:\d+(?::\d+)?: (?:fatal )?error\b|: error(?:: | [A-Z]+\d+:)` +
		`|^CMake Error|^npm error|^##\[error\]|^g?make(?:\[\d+\])?: \*\*\*`)},
	{"ERR", regexp.MustCompile(`^npm ERR!|^ERROR: \D`)},
	{"xception", regexp.MustCompile(`^Exception in thread|^Unhandled exception|^[\w.]*Exception: `)},
	{"panic", regexp.MustCompile(`^panic: |^thread '.*panicked at`)},
	{".go:", regexp.MustCompile(`^\S+\.go:\d+:\d+: `)},
	{"exit ", regexp.MustCompile(`^exit status [1-9]|(?:failed|completed) with exit code [1-9]`)},
	{"ed", regexp.MustCompile(`^(?:Killed|Aborted|Terminated)\b|^terminate called|^ninja: build stopped`)},
	{"Segmentation fault", nil}, {"(core dumped)", nil}, {": command not found", nil}, {": No such file or directory", nil}, {"make: *** ", nil},
}

// showsFailure reports whether a line says that a build or a program failed.
func showsFailure(text string) bool {
	for _, sign := range failureSigns {
		if strings.Contains(text, sign.literal) && (sign.pattern == nil || sign.pattern.MatchString(text)) {
			return true
		}
	}
	return false
}

func describeFailure(line int, text string) string {
	return fmt.Sprintf("line %d says %.100q", line, text)
}
