package prune_test

import (
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/window"
)

func TestCleaningTwiceKeepsAForeignLinkWhenTheRepositoryIsUnknown(t *testing.T) {
	s := newScene(t)
	s.Commit("Pool (#1)")
	s.Commit("Tune (#2)")
	s.Tag("v2")
	s.Commit("Inline (#3)")
	source := localSource(t, s.Dir)
	clean := func(text string) string {
		list, err := listing.Read(t.Context(), strings.NewReader(text), s.Clock)
		if err != nil {
			t.Fatal(err)
		}
		result, err := prune.Run(t.Context(), source, list, prune.Options{Window: window.Options{Baseline: "v2", Now: s.Clock}})
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := list.Rewrite(&out, strings.NewReader(text), result.Verdicts(list.Entries)); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	const foreign = "- Raise zlib (other/zlib#2)\n"
	for text, want := range map[string]string{
		foreign + "- Pool (#1)\n- Tune (#2)\n":   foreign + "- Pool (#1)\n",
		foreign + "- Pool (#1)\n- Inline (#3)\n": foreign + "- Inline (#3)\n",
	} {
		once := clean(text)
		if twice := clean(once); once != want || twice != want {
			t.Errorf("got %q and then %q, want %q", once, twice, want)
		}
	}
}
