package job

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/runner"
)

// RepeatCommand returns a shell command that compares two commits as this job did. It uses an empty
// store, since the job's own would say that the range is settled, and nothing would be compared.
func (r *Result) RepeatCommand(before, after history.Hash) string {
	o := r.options
	args := []string{"--baseline", before.Short(), "--head", after.Short()}
	if o.Threshold != 0.05 {
		args = append(args, "--threshold", strconv.FormatFloat(100*o.Threshold, 'g', 10, 64)+"%")
	}
	for _, flag := range []struct {
		name   string
		values []string
	}{{"--metric", o.Selection.Metrics}, {"--higher-is-better", o.Selection.HigherIsBetter}, {"--lower-is-better", o.Selection.LowerIsBetter}} {
		for _, value := range flag.values {
			args = append(args, flag.name, value)
		}
	}
	if o.WallTime {
		args = append(args, "--wall-time")
	}
	if o.Runner.Build != "" {
		args = append(args, "--build", o.Runner.Build)
	}
	args = append(append(args, "--"), r.command...)
	for i, arg := range args {
		if !plainWord.MatchString(arg) {
			args[i] = runner.ShellQuote(arg)
		}
	}
	return `perfprune run --store "$(mktemp -d)" ` + strings.Join(args, " ")
}

// What a shell takes literally: one word, and words with spaces between them.
var (
	plainWord   = regexp.MustCompile(`^[\w./=:,+@%-]+$`)
	plainScript = regexp.MustCompile(`^[\w ./=:,+@%-]+$`)
)

// commandWords returns the words to put after "--": the command itself, a script's words if it has
// no shell syntax, or else a shell that runs the script.
func commandWords(config runner.Config, r *runner.Runner) []string {
	script := strings.TrimSpace(config.Script)
	switch words := strings.Fields(script); {
	case script == "":
		return config.Command
	case plainScript.MatchString(script) && !strings.Contains(words[0], "="):
		return words
	}
	return r.ScriptCommand()
}
