package patch

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// edit takes files in which a bar stands for a line end.
func edit(before, after string) Edit { return Edit{file(before), file(after)} }

func file(text string) []byte { return []byte(strings.ReplaceAll(text, "|", "\n")) }

func TestSame(t *testing.T) {
	const f, g = "func f() {|\ta|\tx|\tb|}|", "func g() {|\ta|\tx|\tb|}|"
	fixed := func(text string) string { return strings.Replace(text, "x", "y", 1) }
	grown := "func f() {|\tfirst|\ta|\tx|\tb|\tlast|}|"
	tests := map[string]struct {
		x, y Edit
		want bool
	}{
		"other edits above and below":   {edit("a|b|c|d|e|", "a|b|C|d|e|"), edit("0|a|b|c|d|E|", "0|a|b|C|d|E|"), true},
		"one neighbour edited":          {edit("a|b|c|", "a|B|c|"), edit("A|b|c|", "A|B|c|"), true},
		"insertions at the same spot":   {edit("a|z|", "a|new|z|"), edit("a|other|z|", "a|other|new|z|"), true},
		"appended to different files":   {edit("a|", "a|new|"), edit("a|b|", "a|b|new|"), true},
		"no final newline":              {edit("a|b|c", "a|b|C"), edit("0|a|b|c", "0|a|b|C"), true},
		"function moved down":           {edit(f, fixed(f)), edit(g+f, g+fixed(f)), true},
		"in another function":           {edit(f+g, fixed(f)+g), edit(f+g, f+fixed(g)), false},
		"in a copy of the function":     {edit(f, fixed(f)), edit(grown+g, grown+fixed(g)), false},
		"same line added elsewhere":     {edit("a|b|c|d|", "a|new|b|c|d|"), edit("a|b|c|d|", "a|b|c|new|d|"), false},
		"other whitespace":              {edit("a|b|", "a|  b|"), edit("a|b|", "a|\tb|"), false},
		"other line end":                {edit("a|b|", "a|c|"), edit("a|b|", "a|c\r|"), false},
		"one change more":               {edit("a|b|c|d|", "A|b|c|d|"), edit("a|b|c|d|", "A|b|c|D|"), false},
		"binary files that differ":      {edit("\x00|a|b|", "\x00|a|B|"), edit("\x000|a|b|", "\x000|a|B|"), false},
		"emptying two different files":  {edit("a|", ""), edit("b|", ""), false},
		"a change against its own undo": {edit("a|b|", "a| b|"), edit("a| b|", "a|b|"), false},
	}
	for name, test := range tests {
		if same(t, test.x, test.y) != test.want || same(t, test.y, test.x) != test.want {
			t.Errorf("%s: want %v", name, test.want)
		}
	}
}

func TestFateIn(t *testing.T) {
	e := edit("a|b|c|d|e|f|g|", "a|B|c|d|new|e|g|")
	for later, want := range map[string]Fate{
		"0|a|B|c|d|new|e|g|h|":  Stands,
		"a|BB|c|d|newer|e|g|":   Stands | Rewritten,
		"0|a|b|c|d|e|f|g|":      Undone,
		"a|b|c|d|new|e|g|":      Stands | Undone,
		"0|a|B|c|d|e|g|":        Stands | Undone,
		"a|B|c|d|new|e|f|g|end": Stands | Undone,
		"\x00":                  Rewritten,
	} {
		if got := fateIn(t, e, file(later)); got != want {
			t.Errorf("FateIn(%s) = %03b, want %03b", later, got, want)
		}
	}
}

// Files are lists of functions with equal bodies. An edit is the same only in the same function.
func TestSameFollowsThePlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	render := func(names []int, edited int) []byte {
		var text strings.Builder
		for _, name := range names {
			fmt.Fprintf(&text, "def f%d():\n    setup()\n%s    run()\n\n", name, map[bool]string{true: "    check()\n"}[name == edited])
		}
		return []byte(text.String())
	}
	some := func(always ...int) (names []int) {
		for name := range 8 {
			if random.IntN(2) == 0 || slices.Contains(always, name) {
				names = append(names, name)
			}
		}
		return names
	}
	for range 2000 {
		i, j := random.IntN(8), random.IntN(8)
		ours, theirs := some(i, j), some(i, j)
		x, y := Edit{render(ours, -1), render(ours, i)}, Edit{render(theirs, -1), render(theirs, j)}
		if got := same(t, x, y); got != (i == j) {
			t.Fatalf("f%d of %v against f%d of %v: Same = %v", i, ours, j, theirs, got)
		}
		if Weigh(x.After).Minus(Weigh(x.Before)).Lines != Weigh(y.After).Minus(Weigh(y.Before)).Lines {
			t.Fatal("adding one line changes weights by different amounts")
		}
	}
}

func FuzzSame(f *testing.F) {
	f.Add(file("a|b|c|"), file("a|B|c|"), file("0|a|b|c|"), file("0|a|B|c|"))
	f.Fuzz(func(t *testing.T, a, b, c, d []byte) {
		x, y := Edit{a, b}, Edit{c, d}
		if !same(t, x, x) {
			t.Error("an edit is not the same as itself")
		}
		if same(t, x, y) && Weigh(b).Minus(Weigh(a)).Lines != Weigh(d).Minus(Weigh(c)).Lines {
			t.Error("the same edits add or remove different lines")
		}
		if string(a) != string(b) && fateIn(t, x, c) == 0 {
			t.Error("an edit has no fate")
		}
	})
}

// Every entry of a lock file changes, so the number of hunks grows with the file.
func BenchmarkSameWithManyHunks(b *testing.B) {
	for _, entries := range []int{1000, 10_000} {
		lockFile := func(version int, host string) []byte {
			text := fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"packages\": {\n", version)
			for i := range entries {
				text = fmt.Appendf(text, "    \"p%d\": {\n      \"from\": \"%s/%[1]d\"\n    },\n", i, host)
			}
			return text
		}
		x, y := Edit{lockFile(1, "a"), lockFile(1, "b")}, Edit{lockFile(2, "a"), lockFile(2, "b")}
		b.Run(fmt.Sprint(entries), func(b *testing.B) {
			for b.Loop() {
				if same, _ := Same(b.Context(), x, y); !same {
					b.Fatal("the edits differ")
				}
			}
		})
	}
}

func same(t *testing.T, x, y Edit) bool {
	result, _ := Same(t.Context(), x, y)
	return result
}

func fateIn(t *testing.T, e Edit, later []byte) Fate {
	result, _ := e.FateIn(t.Context(), later)
	return result
}

func TestACancelledComparisonStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if a := align(ctx, []string{"a", "same", "b"}, []string{"A", "same", "B"}); a.match[1] != unmatched {
		t.Error("it went on to look for unique lines")
	}
	e := Edit{file("a|b|"), file("a|B|")}
	result, sameErr := Same(ctx, e, e)
	_, fateErr := e.FateIn(ctx, file("a|B|c|"))
	if result || !errors.Is(sameErr, context.Canceled) || !errors.Is(fateErr, context.Canceled) {
		t.Errorf("got %v, %v and %v", result, sameErr, fateErr)
	}
}
