package usage_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/perfprune/perfprune/internal/usage"
)

func TestMistakeSurvivesWrapping(t *testing.T) {
	err := fmt.Errorf("reading: %w", usage.Errorf("no file: %w", fs.ErrNotExist))
	if !usage.Is(err) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v lost its kind or its cause", err)
	}
	if usage.Is(fs.ErrNotExist) {
		t.Error("a plain error counts as a mistake")
	}
}

func TestDidYouMean(t *testing.T) {
	known := []string{"v1.2.0", "v1.2.1", "v1.2.1", "main", "budget"}
	for typed, want := range map[string]string{
		"1.2.1":   "; did you mean v1.2.1 or v1.2.0?",
		"Bugdet":  "; did you mean budget?",
		"nothing": "",
	} {
		if got := usage.DidYouMean(typed, known); got != want {
			t.Errorf("DidYouMean(%q) = %q, want %q", typed, got, want)
		}
	}
}
