package action

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

// inputs are what the workflow wrote under `with:`.
type inputs struct {
	command   options.Command
	listing   string
	results   []string
	benchmark string
	settings  options.Settings
	source    string // the input source, or its default
	// declined has the inputs that are "false", which keeps the event from supplying them.
	declined map[string]bool
}

// suppliedByEvent are the inputs whose default depends on the event.
var suppliedByEvent = []string{"listing", "pr", "comment"}

// commands are those that the action shares with the command line.
var commands = []options.Command{options.Prune, options.Attribute, options.Run}

// arguments names the inputs that stand for each command's arguments.
var arguments = map[options.Command][]string{
	options.Prune: {"listing"}, options.Attribute: {"results"}, options.Run: {"listing", "benchmark"},
}

// readInputs reads and checks the step's inputs. Those that are options become settings.
func (s *step) readInputs() (inputs, error) {
	in := inputs{
		command: options.Command(strings.ToLower(cmp.Or(s.input("command"), string(options.Prune)))),
		results: options.Lines(s.input("results")), benchmark: s.input("benchmark"),
		settings: options.Settings{}, declined: map[string]bool{},
	}
	if !slices.Contains(commands, in.command) {
		return in, usage.Errorf("command %q: use prune, attribute, run or comment", s.input("command"))
	}
	if in.command == options.Run && in.benchmark == "" {
		return in, usage.Errorf("`command: run` needs the input benchmark, as in `benchmark: ./bench.sh`")
	}
	for _, name := range suppliedByEvent {
		in.declined[name] = strings.EqualFold(s.input(name), "false")
	}
	in.listing = s.explicitValue("listing")
	if in.listing == "-" || strings.Contains(in.listing, "\n") {
		return in, usage.Errorf("listing takes one path or URL; write the list to a file in an earlier step, and give its path")
	}
	for _, option := range options.For(in.command) {
		values := options.Lines(s.explicitValue(option.Name))
		if len(values) > 1 && option.Is(options.Multiline) {
			values = []string{s.explicitValue(option.Name)}
		}
		if len(values) > 1 && !option.Is(options.Repeatable) {
			return in, usage.Errorf("%s takes one value, and has %d lines; keep one", option.Name, len(values))
		}
		if len(values) > 0 {
			in.settings[option.Name] = values
		}
	}
	if err := s.refuseOtherInputs(string(in.command), inputsOf(in.command)); err != nil {
		return in, err
	}
	parsed, err := options.Parse(in.command, in.settings) // finds mistakes before GitHub is asked anything
	in.source = parsed.Source
	return in, err
}

// explicitValue returns an input's value. For an input whose default comes from the event, "true"
// and "false" only turn that default on or off, so they give "".
func (s *step) explicitValue(name string) string {
	value := s.input(name)
	if slices.Contains(suppliedByEvent, name) && (strings.EqualFold(value, "true") || strings.EqualFold(value, "false")) {
		return ""
	}
	return value
}

// refuseOtherInputs returns an error if an input of another command is set. Ignoring one, such as
// fail-on-regression, would let a step pass unnoticed.
func (s *step) refuseOtherInputs(command string, own []string) error {
	for _, other := range commands {
		for _, name := range inputsOf(other) {
			if value := s.input(name); value != "" && !strings.EqualFold(value, "false") && !slices.Contains(own, name) {
				return usage.Errorf("%s is an input of %s, not of %s; remove it, or set `command: %[2]s`", name, other, command)
			}
		}
	}
	return nil
}

func inputsOf(command options.Command) []string {
	names := slices.Clone(arguments[command])
	for _, option := range options.For(command) {
		names = append(names, option.Name)
	}
	return names
}
