package options

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

// DefaultConfig is where a repository keeps its policy.
const DefaultConfig = ".github/perfprune.yml"

const maxConfigBytes = 1 << 20

// ReadConfig parses a YAML config file, and validates its keys and values for all commands at once.
// A mistake is a usage error, with the line if that is known. The name is only for messages.
func ReadConfig(name string, r io.Reader) (Settings, error) {
	content, err := io.ReadAll(io.LimitReader(r, maxConfigBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(content) > maxConfigBytes {
		return nil, usage.Errorf("%s is over the limit of 1 MiB for a config file", name)
	}
	settings := Settings{}
	for decoder := yaml.NewDecoder(textio.Decode(bytes.NewReader(content))); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return settings, nil
		} else if err != nil {
			return nil, usage.Errorf("%s: %v; write lines like `max-age: 14d`, and quote values that start with *, : or #", name, err)
		}
		line, err := settings.addDocument(document.Content[0])
		if err != nil {
			return nil, usage.Errorf("%s:%d: %v", name, line, err)
		}
	}
}

// addDocument adds the keys of one YAML document to s. With an error it returns the line at fault.
func (s Settings) addDocument(top *yaml.Node) (line int, err error) {
	if top.Tag == "!!null" {
		return 0, nil
	}
	if top.Kind != yaml.MappingNode {
		return top.Line, errors.New("expected lines like `max-age: 14d`, with a space after the colon")
	}
	for pair := range slices.Chunk(top.Content, 2) {
		if err := s.addKey(pair[0].Value, pair[1]); err != nil {
			return pair[0].Line, err
		}
	}
	return 0, nil
}

// addKey checks one key of a config file and its values, and adds them to s.
func (s Settings) addKey(key string, value *yaml.Node) error {
	option, err := configOption(key)
	if err != nil {
		return err
	}
	if _, twice := s[option.Name]; twice {
		return fmt.Errorf("%s is set twice; keep one", option.Name)
	}
	items := []*yaml.Node{cmp.Or(value.Alias, value)}
	if items[0].Kind == yaml.SequenceNode && option.Is(Repeatable) {
		items = items[0].Content
	}
	s[option.Name] = nil
	for _, item := range items {
		item = cmp.Or(item.Alias, item)
		switch {
		case item.Tag == "!!null":
			return fmt.Errorf("%s has no value; # starts a comment, so quote a pull request, as in '#2917'", key)
		case !strings.HasPrefix(item.ShortTag(), "!!") || item.Style&yaml.TaggedStyle != 0:
			return fmt.Errorf("YAML takes %s for a tag; quote it, and to exclude a path write ':!PATH'", item.Tag)
		case item.Kind != yaml.ScalarNode && option.Is(Repeatable):
			return fmt.Errorf("%s takes a value or a list of values; quote one that has a colon", key)
		case item.Kind != yaml.ScalarNode || !option.Is(Repeatable) && len(Lines(item.Value)) > 1:
			return fmt.Errorf("%s takes a single value", key)
		}
		texts := []string{strings.TrimSpace(item.Value)}
		if option.Is(Repeatable) {
			texts = Lines(item.Value)
		}
		for _, text := range texts {
			if err := option.set(new(Options), text); err != nil {
				return fmt.Errorf("%s %q: %w", key, text, err)
			}
			s[option.Name] = append(s[option.Name], text)
		}
	}
	return nil
}

// configOption returns the option that a config key names, ignoring case and taking "_" or a space for
// "-".
func configOption(key string) (Option, error) {
	name := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(key))
	var keys []string
	for _, option := range catalog {
		switch {
		case option.Name == name && option.Is(InConfig):
			return option, nil
		case option.Name == name:
			return option, fmt.Errorf("%s cannot be set in a config file, which a pull request can edit; give it as --%s", key, name)
		case option.Is(InConfig):
			keys = append(keys, option.Name)
		}
	}
	return Option{}, fmt.Errorf("unknown key %q%s", key, cmp.Or(usage.DidYouMean(name, keys), "; use "+usage.Alternatives(keys)))
}

// Lines splits a block of text into values, one for each line that is not blank.
func Lines(text string) (values []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			values = append(values, line)
		}
	}
	return values
}
