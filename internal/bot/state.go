package bot

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

// state is what a report remembers, in an HTML comment on the line after its marker. Reports
// outlive releases, so every version that was ever written must stay readable.
type state struct {
	Version int              `json:"version"`
	Options options.Settings `json:"options,omitempty"`
	Listing location         `json:"listing,omitzero"`
}

const (
	stateVersion  = 1
	stateOpen     = "<!-- perfprune-state "
	stateClose    = " -->"
	maxStateBytes = 4096
)

var errDamagedState = errors.New("the hidden state of the report on this thread is damaged")

// encode returns the HTML comment that stores the state, or a usage error if that would be too long.
// JSON escapes ">", so no value can close the comment.
func (s state) encode() (string, error) {
	s.Version = stateVersion
	encoded, err := json.Marshal(s)
	if err != nil {
		return "", err
	}
	if len(encoded) > maxStateBytes {
		return "", usage.Errorf("the options are too long to remember; put some in `%s`", options.DefaultConfig)
	}
	return stateOpen + string(encoded) + stateClose + "\n", nil
}

// decodeState reads the state from a report's text, given without its marker. It returns nil for a
// report that has none, such as one posted from the command line. A state from a newer perfprune is a
// usage error, and so is a damaged one, which also wraps errDamagedState.
func decodeState(report string) (*state, error) {
	line, _, _ := strings.Cut(report, "\n")
	encoded, has := strings.CutPrefix(strings.TrimSpace(line), stateOpen)
	if !has {
		return nil, nil
	}
	encoded, closed := strings.CutSuffix(encoded, stateClose)
	var head struct{ Version int }
	switch err := json.Unmarshal([]byte(encoded), &head); {
	case err == nil && head.Version > stateVersion:
		return nil, usage.Errorf("the report on this thread is from a newer perfprune (state version %d), so it is left as it is; "+
			"update perfprune, or delete the report", head.Version)
	case err != nil || !closed || head.Version < 1:
		return nil, damaged(errors.New("it cannot be read"))
	case len(encoded) > maxStateBytes:
		return nil, damaged(fmt.Errorf("it is over %d bytes", maxStateBytes))
	}
	var s state
	decoder := json.NewDecoder(strings.NewReader(encoded))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&s) != nil {
		return nil, damaged(errors.New("it has an unknown or mistyped field"))
	}
	if err := errors.Join(checkSettings(s.Options), s.Listing.check()); err != nil {
		return nil, damaged(err)
	}
	return &s, nil
}

func damaged(cause error) error {
	return usage.Errorf("%w (%.200s), so it is left as it is; to replace it, %s", errDamagedState, cause.Error(), nameAListing)
}
