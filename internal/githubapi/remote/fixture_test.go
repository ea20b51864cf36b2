package remote_test

import (
	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
)

// historyOf returns a fresh source, with nothing cached.
func historyOf(f *apitest.Fixture) history.Remote { return remote.New(f.Client()) }

func revParse(repo *testkit.Repo, revision string) history.Hash {
	hash, _ := history.ParseHash(repo.Git("rev-parse", "--verify", revision))
	return hash
}
