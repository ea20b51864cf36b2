package listing

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/jsonlist"
	"github.com/perfprune/perfprune/internal/usage"
)

func FuzzRead(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text, uint8(0b0101))
	}
	f.Add("* commit 3f2a9c1\n| Author: A\n|\n|     a\n|\n| diff --git a b\n| +b81c0de\n", uint8(1))
	f.Add("From "+strings.Repeat("3f2a9c1d", 5)+" Mon Sep 17 00:00:00 2001\nSubject: [PATCH] a\n b\n\nc", uint8(1))
	f.Fuzz(func(t *testing.T, text string, mask uint8) {
		l, err := read(text)
		if err != nil {
			if !usage.Is(err) {
				t.Fatalf("not a usage error: %v", err)
			}
			return
		}
		for _, e := range l.Entries {
			if e.Line < 1 || e.PR < 0 || e.Hash == "" && e.PR == 0 || e.Hash != "" && !history.LooksLikeHash(e.Hash) || e.Hash != strings.ToLower(e.Hash) {
				t.Fatalf("malformed: %+v", e)
			}
		}
		if l.whyReadOnly != "" || strings.HasPrefix(text, "\x1f\x8b") {
			return
		}
		var out strings.Builder
		if err := l.Rewrite(&out, strings.NewReader(text), verdicts(l, func(i int) bool { return mask>>(i%8)&1 == 1 })); err != nil {
			t.Fatal(err)
		}
		got := out.String()
		if mask == 0 && got != text {
			t.Fatalf("with nothing dropped, got %q", got)
		}
		if jsonlist.Detect([]byte(text)) && json.Valid([]byte(text)) && strings.TrimSpace(got) != "" && !json.Valid([]byte(got)) {
			t.Fatalf("no longer JSON: %q", got)
		}
	})
}
