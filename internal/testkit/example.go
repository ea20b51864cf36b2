package testkit

import (
	"testing"
	"time"
)

const exampleLexer = `package lexer

func scanString(in []byte) int {
	buffer := make([]byte, 0, 64)
	return scan(in, buffer)
}

func scanNumber(in []byte) int {
	digits := countDigits(in)
	return digits
}

func skipSpace(in []byte) int {
	return indexNonSpace(in)
}
`

// Example builds the history of the README's example: a made-up JSON parser with two releases.
// Since the second it has had a backport, a revert pair and an old pull request merged late.
func Example(t testing.TB) *Repo {
	t.Helper()
	const lexer = "src/lexer.go"
	r := NewRepo(t)
	on := func(month time.Month, day int) { r.Clock = time.Date(2025, month, day, 10, 0, 0, 0, time.UTC) }

	on(time.August, 18)
	r.Commit("Import the parser", Write(lexer, exampleLexer), Write("requirements.txt", "simd==1.0\nlint==3.0\n"))
	r.Commit("Add a streaming reader (#101)", Write("src/stream.go", "package stream\n"))
	fork := r.Tag("v1.0.0")
	on(time.August, 20)
	r.Branch("arena", fork)
	r.Commit("Allocate nodes from an arena", Write("src/arena.go", "package arena\n"))

	r.Switch("main")
	on(time.August, 21)
	r.Commit("Intern object keys (#103)", Write("src/intern.go", "package intern\n"))
	on(time.August, 26)
	r.Commit("Validate UTF-8 while scanning (#104)", Write("src/utf8.go", "package utf8\n"))
	on(time.August, 28)
	r.Commit("Raise simd to 2.0 (#106)", Replace("requirements.txt", "simd==1.0", "simd==2.0"))
	on(time.September, 2)
	r.Commit("Parse floats without strconv (#105)", Write("src/float.go", "package float\n"))
	on(time.September, 4)
	fork = r.Commit("Reuse the decoder's stack (#107)", Write("src/stack.go", "package stack\n"))

	on(time.September, 8)
	r.Commit("Pool string buffers (#109)", Replace(lexer, "make([]byte, 0, 64)", "pool.Get()"))
	on(time.September, 9)
	fixOverflow := Replace(lexer, "return digits", "return min(digits, maxDigits)")
	fix := r.Commit("Fix an overflow in long numbers (#110)", fixOverflow)
	on(time.September, 10)
	r.Branch("release-1.1", fork)
	r.Commit("[1.1] Fix an overflow in long numbers (#111)\n\n(cherry picked from commit "+fix.String()+")", fixOverflow)
	r.Tag("v1.1.0")

	r.Switch("main")
	on(time.September, 11)
	r.Commit(`Revert "Pool string buffers (#109)" (#112)`, Replace(lexer, "pool.Get()", "make([]byte, 0, 64)"))
	on(time.September, 12)
	r.Commit("Document the streaming reader (#113)", Write("docs/stream.md", "# Streaming\n"), Replace("requirements.txt", "lint==3.0", "lint==3.1"))
	on(time.September, 15)
	r.Commit("Skip spaces eight bytes at a time (#108)", Replace(lexer, "indexNonSpace(in)", "indexNonSpace8(in)"))
	on(time.September, 16)
	r.Merge("arena", "Merge pull request #102 from acme/arena")
	on(time.September, 17)
	r.Commit("Check nesting depth on every value (#114)", Write("src/depth.go", "package depth\n"))
	on(time.September, 18)
	r.Commit("Inline the token switch (#115)", Write("src/token.go", "package token\n"))
	return r
}
