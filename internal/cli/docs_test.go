package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	copiedWorkflow = regexp.MustCompile("(?s)\\]\\((docs/workflows/[^)]+)\\)[^`]*```yaml\n(.*?)```")
	relativeLink   = regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// Only the files in docs/workflows are linted, so the README must quote them as they are.
func TestReadmeQuotesWorkflows(t *testing.T) {
	t.Chdir(projectRoot)
	quotes := copiedWorkflow.FindAllStringSubmatch(readFile(t, "README.md"), -1)
	if len(quotes) == 0 {
		t.Fatal("found no quoted workflow")
	}
	for _, quote := range quotes {
		if !strings.Contains(readFile(t, quote[1]), quote[2]) {
			t.Errorf("%s does not contain:\n%s", quote[1], quote[2])
		}
	}
}

func TestDocsLinkToWhatExists(t *testing.T) {
	t.Chdir(projectRoot)
	pages, err := filepath.Glob("docs/*.md")
	must(t, err)
	readme := readFile(t, "README.md")
	for _, page := range append(pages, "README.md") {
		if page != "README.md" && !strings.Contains(readme, "("+filepath.ToSlash(page)+")") {
			t.Errorf("the README does not link to %s", page)
		}
		for _, link := range relativeLink.FindAllStringSubmatch(readFile(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
