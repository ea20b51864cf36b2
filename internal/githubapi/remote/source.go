// Package remote reads a repository's history through GitHub's GraphQL API, in batches. It
// imports githubapi and history.
package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
)

// source is history through the API. It caches what it reads.
type source struct {
	client *githubapi.Client

	refs    map[string]history.Ref
	commits map[history.Hash]*history.Commit
	ahead   readAhead

	changes    map[history.Hash][]history.Change // by commit
	unreadable map[history.Hash]bool             // commits with a tree that GitHub does not send whole
	trees      treeCache
	files      map[history.FileRef]history.File
	blobs      blobCache
	notText    map[history.Hash]bool // blobs that GraphQL does not send whole

	expectedChanges, expectedBlobs expected
	treeBatch, blobBatch           *githubapi.Batch

	earlierRequests int // that the client made before this source existed
	toldOfBudget    bool
}

// New returns the repository's history, which needs a token. The result has a cache and a
// budget of its own. It does not see refs move, and is not safe for concurrent use.
func New(c *githubapi.Client) history.Remote {
	return &source{
		client:          c,
		refs:            map[string]history.Ref{},
		commits:         map[history.Hash]*history.Commit{},
		ahead:           newReadAhead(),
		changes:         map[history.Hash][]history.Change{},
		unreadable:      map[history.Hash]bool{},
		trees:           treeCache{trees: map[history.Hash]tree{}},
		files:           map[history.FileRef]history.File{},
		blobs:           blobCache{contents: map[history.Hash][]byte{}},
		notText:         map[history.Hash]bool{},
		expectedChanges: expected{},
		expectedBlobs:   expected{},
		treeBatch:       githubapi.NewBatch(treesPerRequest),
		blobBatch:       githubapi.NewBatch(blobsPerRequest),
		earlierRequests: c.Usage().Requests,
	}
}

func (*source) Name() string  { return "github" }
func (*source) Shallow() bool { return false }

func (s *source) reading() githubapi.Task {
	return githubapi.Task{What: "read the history of " + s.client.Repository(), Permission: "contents: read"}
}

// oid is a hash in a reply.
type oid history.Hash

func (o *oid) UnmarshalJSON(data []byte) error {
	var digits string
	if err := json.Unmarshal(data, &digits); err != nil {
		return err
	}
	hash, ok := history.ParseHash(digits)
	if !ok {
		return fmt.Errorf("GitHub sent %.70q for a SHA-1 hash", digits)
	}
	*o = oid(hash)
	return nil
}

func (o oid) hash() history.Hash { return history.Hash(o) }

// object is any git object in a reply. Fields that were not asked for are zero.
type object struct {
	Type          string `json:"__typename"`
	Oid           oid
	Tree          *struct{ Oid oid }
	CommittedDate time.Time
	Committer     struct{ Email string }
	Message       string
	Parents       struct {
		TotalCount int
		Nodes      []struct{ Oid oid }
	}
	History githubapi.Connection[*object]
	Target  *object // of a tag
}

func (o *object) isCommit() bool { return o != nil && o.Tree != nil }

// cacheCommit caches a commit that was read with the commit fragment.
func (s *source) cacheCommit(ctx context.Context, o *object) (*history.Commit, error) {
	if !o.isCommit() {
		return nil, fmt.Errorf("cannot %s: GitHub left out a commit; try again", s.reading().What)
	}
	if c := s.commits[o.Oid.hash()]; c != nil {
		return c, nil
	}
	parents, err := s.parentsOf(ctx, o)
	if err != nil {
		return nil, err
	}
	c := &history.Commit{
		Hash: o.Oid.hash(), Tree: o.Tree.Oid.hash(), Parents: parents,
		Time: o.CommittedDate.UTC(), CommitterEmail: o.Committer.Email, Message: o.Message,
	}
	s.commits[c.Hash] = c
	s.noteGaps(c)
	return c, nil
}

// parentsOf returns a commit's parents. It makes a request only for the rare merge with more
// parents than the commit fragment holds.
func (s *source) parentsOf(ctx context.Context, o *object) (parents []history.Hash, err error) {
	type parent = struct{ Oid oid }
	type answer struct{ Parents githubapi.Connection[parent] }
	nodes := o.Parents.Nodes
	if len(nodes) < o.Parents.TotalCount {
		nodes, err = githubapi.AskList(ctx, s.client, s.reading(), func(q *githubapi.Query, paging string) {
			q.Add("object(oid: %s) { ... on Commit { parents(%s) { %s nodes { oid } } } }", q.Hash(o.Oid.hash()), paging, githubapi.PageInfo)
		}, func(a *answer) githubapi.Connection[parent] { return a.Parents })
	}
	if err == nil && len(nodes) != o.Parents.TotalCount {
		err = fmt.Errorf("cannot %s: GitHub left out parents of %s; try again", s.reading().What, o.Oid.hash().Short())
	}
	for _, node := range nodes {
		parents = append(parents, node.Oid.hash())
	}
	return parents, err
}
