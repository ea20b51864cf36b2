package bot

import (
	"errors"
	"fmt"
	"strings"

	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/window"
)

func errorReply(cause error) string {
	message := cause.Error()
	if wrong, ok := errors.AsType[*window.WrongRepositoryError](cause); ok { // a comment cannot name a repository
		message = wrong.Cause.Error() + "; " + nameAListing
	}
	return "**perfprune:** " + report.Prose(message) + "\n\n<sub>`/perfprune help` lists the commands and options.</sub>\n"
}

const commandHelp = `### perfprune

| Command | What it does |
| --- | --- |
| '/perfprune [options] [URL]' | Prunes a listing, and posts or updates the report |
| '/perfprune history [options]' | The same for the commits in history, whatever the thread lists |
| '/perfprune why #2619' | Explains the verdict on a pull request or a hash |
| '/perfprune accept' | Marks this pull request's slowdown as intended |
| '/perfprune help' | Shows this |

The listing is the first of: a URL or a fenced block in the comment; the one that the report was made from; one in the text of this thread; history.
A URL names a run, job, issue, pull request or comment of this repository.

| Option | Meaning |
| --- | --- |
`

func help() string {
	var text strings.Builder
	text.WriteString(strings.ReplaceAll(commandHelp, "'", "`"))
	for _, option := range allowedOptions() {
		before, rest, _ := strings.Cut(option.Help, "`")
		value, after, _ := strings.Cut(rest, "`")
		meaning := before + value + after
		if option.Is(options.Repeatable) {
			meaning += " (repeatable)"
		}
		fmt.Fprintf(&text, "| %s | %s |\n", report.Code("--"+option.Name+" "+value), report.Prose(meaning))
	}
	fmt.Fprintf(&text, "\nOptions count for one command. Lasting ones go in `%s` on the default branch.\n", options.DefaultConfig)
	return text.String()
}
