package bencher_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "built-in and custom measures",
		Input: `{"a": {"latency": {"value": 88, "lower_value": 80, "upper_value": 99}, "File Size": {"value": 512}, "l1-accesses": {"value": 7}},
"b": {"throughput": {"value": 3}, "score": {"value": 1}, "latency": {"value": null}}}`,
		Want: []string{
			"a File Size = 512 B lower",
			"a l1-accesses = 7  lower",
			"a latency = 88 ns lower",
			"b score = 1  unknown",
			"b throughput = 3 ops/s higher",
		},
		Warning: `"b latency" is left out`,
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "bencher", saved) }

func TestOtherNestedValuesAreNotClaimed(t *testing.T) {
	for _, input := range []string{`{"a": {"b": {"value": 1, "type": "int"}}}`, `{"a": {"b": {"value": "on"}}}`, `{"a": {"b": {"value": 1}}, "c": 2}`} {
		if _, err := results.Read("in.txt", strings.NewReader(input)); !errors.Is(err, results.ErrUnrecognized) {
			t.Errorf("%s: got %v", input, err)
		}
	}
}

func FuzzBencher(f *testing.F) { resulttest.Fuzz(f, saved) }
