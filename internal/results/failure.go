package results

import (
	"fmt"
	"regexp"
	"sync"
)

// failureSigns lists what compilers, build tools, runtimes and shells print when they fail. Each
// entry is a literal that the line must contain and, optionally, a regular expression that it must
// match too. Some expressions reject a number after the colon, so that "FAILED: 0" is no failure.
var failureSigns = [][2]string{
	{"FAIL", `^(?:--- |test result: |Build |BUILD )FAIL|^FAIL(?:ED|URE)?(?:$|[:\s]+[^\s\d])`},
	{"Error", `^CMake Error|^[\w.]*Error(?: \[\w+\])?: \D`},
	{"error", `^(?:error\[E|fatal error: |npm error|##\[error\]|error: \D|\S+: (?:fatal )?error(?:: | [A-Z]+\d+:))`},
	{"ERROR: ", `^ERROR: \D`},
	{"npm ERR!", `^npm ERR!`},
	{"xception", `^(?:Exception in thread|Unhandled exception|[\w.]*Exception: )`},
	{"panic", `^panic: |^thread '.*panicked at`},
	{"terminate called", `^terminate called`},
	{"ninja: build stopped", `^ninja`},
	{"Killed", `^Killed`},
	{"Aborted", `^Aborted`},
	{"Terminated", `^Terminated`},
	{".go:", `^\S+\.go:\d+:\d+: `},
	{"exit status ", `^exit status [1-9]`},
	{"with exit code ", `with exit code [1-9]`},
	{"Traceback (most recent call last)"},
	{"Segmentation fault"},
	{"(core dumped)"},
	{": *** "},
	{": command not found"},
	{": No such file or directory"},
}

var failureMatchers = sync.OnceValues(func() (*literalSet, []*regexp.Regexp) {
	var literals []string
	var patterns []*regexp.Regexp
	for _, sign := range failureSigns {
		literals, patterns = append(literals, sign[0]), append(patterns, regexp.MustCompile(sign[1]))
	}
	return newLiteralSet(literals), patterns
})

// showsFailure reports whether a line says that a build or a program failed.
func showsFailure(text string) bool {
	literals, patterns := failureMatchers()
	var tried uint64
	for _, i := range literals.in(text) {
		if tried&(1<<i) == 0 && patterns[i].MatchString(text) {
			return true
		}
		tried |= 1 << i
	}
	return false
}

func describeFailure(line int, text string) string {
	return fmt.Sprintf("line %d says %.100q", line, text)
}
