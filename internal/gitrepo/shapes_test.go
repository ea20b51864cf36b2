package gitrepo

import (
	"testing"
)

func TestSmoke(t *testing.T) {
	repo := sample(t)
	agreeWithGit(t, open(t, repo.Dir), repo.Dir)
	dir := repo.Clone()
	agreeWithGit(t, open(t, dir+"/src"), dir)
}
