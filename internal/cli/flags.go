package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

// addFlags gives cmd a flag for each option, and returns the settings that parsing them fills.
func addFlags(cmd *cobra.Command, command options.Command) options.Settings {
	settings := options.Settings{}
	flags := cmd.Flags()
	flags.SortFlags = false
	for _, option := range options.For(command) {
		add := func(value string) error {
			settings[option.Name] = append(settings[option.Name], value)
			return nil
		}
		switch {
		case option.Is(options.Switch):
			flags.BoolFunc(option.Name, option.Help, add)
		case option.Is(options.Repeatable):
			flags.Func(option.Name, option.Help+" (repeatable)", add)
		default:
			flags.Func(option.Name, option.Help, add)
		}
	}
	return settings
}

// suggestFlag adds the name of a similar flag, if there is one, to the error about an unknown flag.
func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	if cmd.Name() == string(options.Run) && cmd.Flags().NArg() > 0 && unknown.GetSpecifiedShortnames() != "" {
		return fmt.Errorf("%w; put -- before the benchmark command, as in `perfprune run -- go test -bench .`", err)
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return fmt.Errorf("%w%s", err, usage.DidYouMean("--"+unknown.GetSpecifiedName(), names))
}
