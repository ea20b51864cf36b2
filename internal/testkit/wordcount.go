package testkit

import (
	"testing"
	"time"
)

const wordCountSource = `// Package wordcount counts the words of a text.
package wordcount

import (
	"strings"
)

// Count returns how often each word occurs.
func Count(text string) map[string]int {
	counts := map[string]int{}
	for _, word := range strings.Fields(text) {
		counts[word]++
	}
	return counts
}
`

const wordCountBenchmark = `package wordcount

import (
	"strings"
	"testing"
)

func BenchmarkCount(b *testing.B) {
	text := strings.Repeat("the quick brown fox jumps over the lazy dog ", 200)
	b.ReportAllocs()
	for i := 0; i < b.N; i++ {
		Count(text)
	}
}
`

// WordCount builds the history on which the README shows `perfprune run`: a small Go library with a
// real benchmark. Since its release, pull request 17 has made it several times slower.
func WordCount(t testing.TB) *Repo {
	t.Helper()
	const source = "count.go"
	r := NewRepo(t)
	r.Clock = time.Date(2025, time.September, 1, 10, 0, 0, 0, time.UTC)
	commit := func(message string, options ...Option) {
		r.Commit(message, options...)
		r.Clock = r.Clock.Add(23 * time.Hour)
	}
	function := func(file, code string) Option { return Write(file, "package wordcount\n\n"+code+"\n") }

	commit("Count words", Write("go.mod", "module example.com/wordcount\n\ngo 1.21\n"),
		Write(source, wordCountSource), Write("count_test.go", wordCountBenchmark))
	r.Tag("v1.0.0")
	commit("Add a README (#11)", Write("README.md", "# wordcount\n"))
	commit("Add Distinct (#12)", function("distinct.go", "func Distinct(text string) int { return len(Count(text)) }"))
	commit("Say what a word is (#13)", Replace(source, "each word occurs.", "each word occurs. Case matters."))
	commit("Add Occurrences (#14)", function("occurrences.go", "func Occurrences(text, word string) int { return Count(text)[word] }"))
	commit("Ignore test binaries (#15)", Write(".gitignore", "*.test\n"))
	commit("Add Has (#16)", function("has.go", "func Has(text, word string) bool { return Occurrences(text, word) > 0 }"))
	commit("Leave punctuation out of words (#17)",
		Replace(source, "\"strings\"\n)", "\"regexp\"\n)\n\nvar wordPattern = regexp.MustCompile(`\\pL+`)"),
		Replace(source, "strings.Fields(text)", "wordPattern.FindAllString(text, -1)"))
	commit("Show an example in the README (#18)", Write("README.md", "# wordcount\n\n    wordcount.Count(\"to be or not to be\")\n"))
	commit("Add IsEmpty (#19)", function("empty.go", "func IsEmpty(text string) bool { return Distinct(text) == 0 }"))
	commit("Ignore profiles (#20)", Write(".gitignore", "*.test\n*.prof\n"))
	commit("Document the result (#21)", Replace(source, "Case matters.", "Case matters, and the map is never nil."))
	return r
}
