package cli_test

import (
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Every package starts with a comment that says what it is for and what it imports.
func TestPackagesAreDocumented(t *testing.T) {
	t.Chdir(projectRoot)
	for _, top := range []string{"cmd", "internal"} {
		must(t, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || !entry.IsDir() || path == top:
				return err
			case entry.Name() == "testdata":
				return fs.SkipDir
			}
			files, err := filepath.Glob(filepath.Join(path, "*.go"))
			var comments []string
			for _, name := range files {
				file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.PackageClauseOnly|parser.ParseComments)
				if err != nil {
					return err
				}
				if file.Doc != nil && !strings.HasSuffix(name, "_test.go") {
					comments = append(comments, file.Doc.Text())
				}
			}
			switch opening := regexp.MustCompile(`^(Package|Command) ` + entry.Name() + `\s`); {
			case len(comments) != 1:
				t.Errorf("%s has %d package comments, and needs one", path, len(comments))
			case !opening.MatchString(comments[0]):
				t.Errorf("the comment of %s does not start with the package's name", path)
			case !strings.Contains(comments[0], "import"):
				t.Errorf("the comment of %s does not say what the package may import", path)
			}
			return err
		}))
	}
}

// The table in docs/architecture.md is the rule: a package may import only from rows below its
// own. A nested package belongs to the row of its top folder, and may import within that folder.
func TestImportsPointDown(t *testing.T) {
	t.Chdir(projectRoot)
	rows := map[string]int{}
	table, _, _ := strings.Cut(readFile(t, "docs/architecture.md"), "\n## Ideas")
	for i, row := range regexp.MustCompile("(?m)^\\| (`[^|]*) \\|").FindAllStringSubmatch(table, -1) {
		for name := range strings.SplitSeq(row[1], ", ") {
			rows[strings.Trim(name, "`")] = i + 1
		}
	}
	topFolder := func(path string) string {
		_, below, _ := strings.Cut(filepath.ToSlash(path), "internal/")
		top, _, _ := strings.Cut(below, "/")
		return top
	}
	must(t, filepath.WalkDir("internal", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir() || path == "internal":
			return err
		case entry.Name() == "testkit" || entry.Name() == "testdata":
			return fs.SkipDir
		}
		own := topFolder(path)
		if rows[own] == 0 {
			t.Errorf("%s is not in the table", own)
		}
		pkg, err := build.ImportDir(path, 0)
		if err != nil {
			return err
		}
		for _, imported := range pkg.Imports {
			if top := topFolder(imported); strings.Contains(imported, "perfprune/internal/") && top != own && rows[top] <= rows[own] {
				t.Errorf("%s imports %s, which is not below it", path, imported)
			}
		}
		return nil
	}))
}
