package githubapi_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
)

func TestReadFileReadsTheDefaultBranch(t *testing.T) {
	repo := testkit.NewRepo(t)
	const path = ".github/a #1?%.yml"
	repo.Branch("topic", repo.Commit("Files", testkit.Write(path, "budget: 3\n"), testkit.Write("large", strings.Repeat("x", 1<<20+1))))
	repo.Commit("Edit", testkit.Write(path, "budget: 9\n"), testkit.Write("new", "n"))
	f := apitest.Serve(t, repo, fakegithub.Options{})
	f.UseToken("")
	if got := apitest.Must(f.Client().ReadFile(t.Context(), "./"+path))(t); string(got) != "budget: 3\n" {
		t.Errorf("got %q", got)
	}
	if _, err := f.Client().ReadFile(t.Context(), "new"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file of another branch: %v", err)
	}
	for path, want := range map[string]string{"large": "1 MiB", ".github": "folder", "../x": "top folder", "/etc/x": "top folder"} {
		_, err := f.Client().ReadFile(t.Context(), path)
		if apitest.WantError(t, err, want); !usage.Is(err) {
			t.Errorf("%s: not a usage error", path)
		}
	}
}
