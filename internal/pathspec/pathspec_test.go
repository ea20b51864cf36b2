package pathspec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/usage"
)

func mustParse(t testing.TB, specs ...string) *Set {
	t.Helper()
	set, err := Parse(specs)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestMatch(t *testing.T) {
	for _, c := range []struct{ specs, selected, left string }{
		{"", "a a/b", ""},
		{". :/ ./", "a a/b", ""},
		{"src", "src src/a/b.c", "src2/a lib/src"},
		{"./src/../lib//x", "lib/x lib/x/y", "src/x"},
		{"*.py", "a.py a/b/c.py", "a.pyc a.py/b"},
		{"**/*.py", "a/b.py", "setup.py"},
		{":(glob)**/*.py", "setup.py a/b/c.py", "a.pyc"},
		{":(glob)*.py", "setup.py", "a/b.py"},
		{":(glob)a/**/z", "a/z a/b/c/z", "a/bz"},
		{":!docs :^*.md", "a.c docs2", "docs/a.c x/README.md"},
		{"**/*.py :!docs/* :!tests/*", "pkg/a.py pkg/tests/a.py", "docs/conf.py tests/a/b.py pkg/a.c"},
		{":(icase)Src/*.C", "SRC/a.c src/A.C", "lib/a.c"},
		{":(literal)a*", "a* a*/b", "ab"},
		{"app/[id]", "app/[id]/page.tsx app/i", "app/i/page.tsx"},
		{"app/[id]/*.js", "app/[id]/a.js app/i/b/a.js", "app/[id]/b/a.js"},
		{`a\*`, "a*", "ab"},
		{"v[0-9][!a-z][[:upper:]]", "v1_A", "v1aA v1_a"},
		{":!:_build", "a", "_build/a"},
		{"vendor/lib/", "vendor/lib vendor/lib/a", "vendor/lib2"},
		{":!vendor/lib/", "vendor/lib", "vendor/lib/a"},
	} {
		set := mustParse(t, strings.Fields(c.specs)...)
		for want, paths := range map[bool]string{true: c.selected, false: c.left} {
			for path := range strings.FieldsSeq(paths) {
				if set.Match(path) != want {
					t.Errorf("%s: Match(%q) = %v", c.specs, path, !want)
				}
			}
		}
	}
}

func TestNoSpecsGiveNil(t *testing.T) {
	if set := mustParse(t); set != nil {
		t.Errorf("got %v", set)
	}
}

func TestRefusals(t *testing.T) {
	for spec, wayOut := range map[string]string{
		"":                 `use "."`,
		"/src":             "from the top",
		`C:\src`:           "from the top",
		":!../x":           "outside the repository",
		"a/../..":          "outside the repository",
		":/./src":          `as "src"`,
		":(exclud)docs":    "did you mean exclude?",
		":(whatever)docs":  "use exclude, glob, icase, literal or top",
		":(exclude":        `lacks a ")"`,
		":(attr:text)":     "attr is not supported",
		":(glob,literal)a": "use one",
		":!_build":         `write ":!:_build"`,
		"src/[ab":          "not closed",
		"[[:letter:]]":     "use alnum, alpha",
		`src\`:             "ends in a backslash",
	} {
		_, err := Parse([]string{"ok", spec})
		if !usage.Is(err) || !strings.Contains(err.Error(), fmt.Sprintf("%q", spec)) || !strings.Contains(err.Error(), wayOut) {
			t.Errorf("%q: got %v, want a usage error with %s", spec, err, wayOut)
		}
	}
}

// A matcher that backtracks would never finish.
func TestManyStars(t *testing.T) {
	for _, spec := range []string{strings.Repeat("*a", 200) + "*b*", ":(glob)" + strings.Repeat("**/a/", 200) + "b*"} {
		set, path := mustParse(t, spec), strings.Repeat("a/", 1000)
		if set.Match(path+"c") || !set.Match(path+"b") {
			t.Errorf("%.20s... is wrong", spec)
		}
	}
}

func FuzzMatch(f *testing.F) {
	for _, spec := range []string{"src/", "**/*.py", ":(glob,icase)a/**/[B-D]?", `[]\--[:alpha:]]\*`, ":/!a", "a/../b"} {
		f.Add(spec, "a/b/c.py")
	}
	f.Fuzz(func(t *testing.T, spec, path string) {
		set, err := Parse([]string{spec})
		if err != nil {
			if !usage.Is(err) {
				t.Fatalf("%v is no usage error", err)
			}
			return
		}
		selected := set.Match(path)
		if strings.HasPrefix(spec, ":") || set.include[0].text == path+"/" {
			return
		}
		if mustParse(t, ":(exclude)"+spec).Match(path) == selected {
			t.Errorf("%q and its exclusion agree on %q", spec, path)
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	set := mustParse(b, "**/*.py", ":!docs/*", ":!tests/*", ":!examples/*", ":!benchmarks/*")
	for b.Loop() {
		set.Match("package/distributed/device_communicators/connector.py")
	}
}
