package bot

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

type verb string

const (
	pruneVerb   verb = "prune"
	historyVerb verb = "history"
	whyVerb     verb = "why"
	acceptVerb  verb = "accept"
	helpVerb    verb = "help"
)

// command is what a comment asks for.
type command struct {
	verb     verb
	settings options.Settings
	argument string // the URL to prune, or the commit that why asks about
}

func (c command) writesReport() bool { return c.verb == pruneVerb || c.verb == historyVerb }

// GitHub's editor turns an address that is pasted over text into a link.
var markdownLink = regexp.MustCompile(`\[[^\[\]]*\]\((https?://[^\s()]+)\)|<(https?://[^\s<>]+)>`)

// parseCommand parses the text after /perfprune, given once for each line that has it. There must be
// at least one line, and more than one is a usage error, as is any other mistake.
func parseCommand(lines []string) (command, error) {
	const longest = 2000 // bytes
	switch {
	case len(lines) > 1:
		return command{}, usage.Errorf("this comment has %d commands; give each a comment of its own", len(lines))
	case len(lines[0]) > longest:
		return command{}, usage.Errorf("the command is longer than %d bytes; put long lists in `%s`", longest, options.DefaultConfig)
	}
	words, err := splitWords(markdownLink.ReplaceAllString(lines[0], "$1$2"))
	if err != nil {
		return command{}, err
	}
	c := command{verb: pruneVerb, settings: options.Settings{}}
	if len(words) > 0 {
		if first := verb(strings.ToLower(words[0])); slices.Contains([]verb{pruneVerb, historyVerb, whyVerb, acceptVerb, helpVerb}, first) {
			c.verb, words = first, words[1:]
		}
	}
	switch {
	case c.verb == helpVerb || slices.ContainsFunc(words, asksForHelp):
		return command{verb: helpVerb}, nil
	case c.verb == acceptVerb && len(words) > 0:
		return command{}, usage.Errorf("`/perfprune accept` takes nothing after it; post it on the pull request that it is for, and put remarks on another line")
	case c.verb == whyVerb && len(words) != 1:
		return command{}, errWhyWhat
	case c.verb == whyVerb:
		return command{verb: whyVerb, argument: words[0]}, nil
	}
	if err := c.readWords(words); err != nil {
		return command{}, err
	}
	return c, checkSettings(c.settings)
}

func asksForHelp(word string) bool {
	name, _, _ := cutOption(word)
	return name == "help" || name == "h"
}

// cutOption reads --name or --name=value. The name is empty if the word is no option.
func cutOption(word string) (name, value string, hasValue bool) {
	const dashes = "-‐‑‒–—―−" // autocorrect turns -- into a dash
	bare := strings.TrimLeft(word, dashes)
	if bare == word {
		return "", "", false
	}
	name, value, hasValue = strings.Cut(bare, "=")
	return strings.ToLower(name), value, hasValue
}

// readWords stores the options in c.settings, and the listing's URL in c.argument.
func (c *command) readWords(words []string) error {
	for ; len(words) > 0; words = words[1:] {
		name, value, hasValue := cutOption(words[0])
		if name == "" {
			if err := c.readArgument(words[0]); err != nil {
				return err
			}
			continue
		}
		if err := checkName(name); err != nil {
			return err
		}
		if !hasValue {
			if len(words) == 1 || isOption(words[1]) {
				return usage.Errorf("--%s needs a value, as in `--max-age 7d`", name)
			}
			value, words = words[1], words[1:]
		}
		c.settings[name] = append(c.settings[name], value)
	}
	return nil
}

func isOption(word string) bool {
	name, _, _ := cutOption(word)
	return name != "" && checkName(name) == nil
}

// readArgument stores a word that is no option as the listing's URL. It is a usage error if the word
// is no URL, or if the command already names a listing.
func (c *command) readArgument(word string) error {
	switch {
	case !ingest.IsURL(word):
		near := usage.DidYouMean(word, append(optionNames(), string(whyVerb), string(acceptVerb), string(helpVerb), string(historyVerb)))
		return usage.Errorf("%q is not a command, an option or a URL%s", word, cmp.Or(near, "; put a listing in a fenced block, and remarks on another line"))
	case c.argument != "" || c.verb == historyVerb:
		return usage.Errorf("that names two listings; give one URL, or history")
	}
	c.argument = word
	return nil
}

// allowedOptions returns the options that a comment may give.
func allowedOptions() []options.Option {
	return slices.DeleteFunc(options.For(options.Prune), func(o options.Option) bool { return !o.Is(options.InComment) })
}

func optionNames() (names []string) {
	for _, option := range allowedOptions() {
		names = append(names, "--"+option.Name)
	}
	return names
}

// checkName returns a usage error unless a comment may give the option with this name.
func checkName(name string) error {
	allowed := optionNames()
	switch {
	case slices.Contains(allowed, "--"+name):
		return nil
	case slices.ContainsFunc(options.For(options.Prune), func(o options.Option) bool { return o.Name == name }):
		return usage.Errorf("--%s cannot be given in a comment; use %s", name, usage.Alternatives(allowed))
	}
	return usage.Errorf("there is no option --%s%s", name, cmp.Or(usage.DidYouMean("--"+name, allowed), "; use "+usage.Alternatives(allowed)))
}

// checkSettings validates the options of a new command, or those of a stored state.
func checkSettings(settings options.Settings) error {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := checkName(name); err != nil {
			return err
		}
	}
	_, err := options.Parse(options.Prune, settings)
	return err
}

// formatSettings writes settings as they would be typed.
func formatSettings(settings options.Settings) string {
	var words []string
	for _, option := range allowedOptions() {
		for _, value := range settings[option.Name] {
			words = append(words, "--"+option.Name, quoteWord(value))
		}
	}
	return strings.Join(words, " ")
}
