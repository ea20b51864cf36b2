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
	command  options.Command
	listing  string
	results  []string
	settings options.Settings
	source   string // with its default
	// declined has the inputs that are "false", which keeps the event from supplying them.
	declined map[string]bool
}

// suppliedByEvent are the inputs whose default depends on the event.
var suppliedByEvent = []string{"listing", "pr", "comment"}

// arguments names the input that stands for each command's arguments.
var arguments = map[options.Command]string{options.Prune: "listing", options.Attribute: "results"}

func (s *step) readInputs() (inputs, error) {
	in := inputs{
		command: options.Command(strings.ToLower(cmp.Or(s.input("command"), string(options.Prune)))),
		results: options.Lines(s.input("results")), settings: options.Settings{}, declined: map[string]bool{},
	}
	if arguments[in.command] == "" {
		return in, usage.Errorf("command %q: use prune or attribute", s.input("command"))
	}
	for _, name := range suppliedByEvent {
		in.declined[name] = strings.EqualFold(s.input(name), "false")
	}
	if in.listing = s.ownValue("listing"); in.listing == "-" || strings.Contains(in.listing, "\n") {
		return in, usage.Errorf("listing takes one path or URL; write the list to a file in an earlier step, and give its path")
	}
	for _, option := range options.For(in.command) {
		values := options.Lines(s.ownValue(option.Name))
		if len(values) > 1 && !option.Is(options.Repeatable) {
			return in, usage.Errorf("%s takes one value, and has %d lines; keep one", option.Name, len(values))
		}
		if len(values) > 0 {
			in.settings[option.Name] = values
		}
	}
	if err := s.refuseForeignInputs(in.command); err != nil {
		return in, err
	}
	parsed, err := options.Parse(in.command, in.settings) // before any request is made
	in.source = parsed.Source
	return in, err
}

// ownValue returns an input, unless it only accepts or declines what the event supplies.
func (s *step) ownValue(name string) string {
	value := s.input(name)
	if slices.Contains(suppliedByEvent, name) && (strings.EqualFold(value, "true") || strings.EqualFold(value, "false")) {
		return ""
	}
	return value
}

// refuseForeignInputs keeps an input of the other command, such as a gate, from being ignored.
func (s *step) refuseForeignInputs(command options.Command) error {
	own := inputsOf(command)
	for other := range arguments {
		for _, name := range inputsOf(other) {
			if value := s.input(name); value != "" && !strings.EqualFold(value, "false") && !slices.Contains(own, name) {
				return usage.Errorf("%s is an input of %s, not of %s; remove it, or set `command: %[2]s`", name, other, command)
			}
		}
	}
	return nil
}

func inputsOf(command options.Command) []string {
	names := []string{arguments[command]}
	for _, option := range options.For(command) {
		names = append(names, option.Name)
	}
	return names
}
