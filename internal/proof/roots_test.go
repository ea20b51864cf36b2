package proof_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/perfprune/perfprune/internal/gitrepo"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/proof"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
)

// overBudget still knows the changes of commits, but can look up no more paths.
type overBudget struct{ history.Source }

func (overBudget) Files(context.Context, []history.FileRef) ([]history.File, error) {
	return nil, fmt.Errorf("%w: %w", history.ErrNoContent, history.ErrBudget)
}

func TestAPathThatCannotBeCheckedDropsNothing(t *testing.T) {
	repo := testkit.NewRepo(t)
	hashes := []history.Hash{repo.Commit("Docs", testkit.Write("docs/a", "")), repo.Commit("Code", testkit.Write("src/a", ""))}
	source := apitest.Must(gitrepo.Open(repo.Dir))(t)
	defer source.Close()
	var commits []*history.Commit
	for _, hash := range hashes {
		commits = append(commits, apitest.Must(source.Commit(t.Context(), hash))(t))
	}
	for path, want := range map[string]error{"src": nil, "scr": history.ErrBudget} {
		paths := apitest.Must(pathspec.Parse([]string{path}))(t)
		_, err := proof.New(overBudget{source}).CheckPathsExist(t.Context(), paths, history.Ref{Hash: repo.Tip()}, commits)
		if !errors.Is(err, want) {
			t.Errorf("--path %s: got %v, want %v", path, err, want)
		}
	}
}
