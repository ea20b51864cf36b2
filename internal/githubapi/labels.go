package githubapi

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
)

// PullsWithLabel returns the set of the given pull requests that have the label, in one request
// for each hundred. Label names ignore case. A number that is not a pull request has no labels.
func (c *Client) PullsWithLabel(ctx context.Context, numbers []int, label string) (map[int]bool, error) {
	numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
	numbers = slices.DeleteFunc(numbers, func(n int) bool { return n < 1 || n > math.MaxInt32 })
	type pull struct {
		Labels Connection[struct{ Name string }]
	}
	pulls, err := AskEach[pull](ctx, c, c.ReadingPulls(), numbers, NewBatch(PageSize), func(q *Query, number int) {
		// GitHub allows a pull request 100 labels, so one page holds them all.
		q.Add("pullRequest(number: %s) { labels(first: %d) { nodes { name } } }", q.Variable("Int!", number), PageSize)
	})
	if err != nil {
		return nil, err
	}
	labelled := map[int]bool{}
	for i, p := range pulls {
		if p == nil {
			continue
		}
		for _, l := range p.Labels.Nodes {
			if strings.EqualFold(l.Name, label) {
				labelled[numbers[i]] = true
			}
		}
	}
	return labelled, nil
}

// AddLabel adds a label to a pull request, open or merged, and keeps its other labels. Adding
// it again has no effect. GitHub creates a label that the repository does not have yet.
func (c *Client) AddLabel(ctx context.Context, pull int, label string) error {
	t := Task{fmt.Sprintf("add the label %q to %s#%d", label, c.Repository(), pull), "pull-requests: write"}
	if err := c.RequireToken(t); err != nil {
		return err
	}
	// go-github sends a bare array, which GitHub's OpenAPI description does not validate.
	path := fmt.Sprintf("repos/%s/issues/%d/labels", c.Repository(), pull)
	req, err := c.rest.NewRequest(http.MethodPost, path, map[string][]string{"labels": {label}})
	if err != nil {
		return err
	}
	_, err = c.rest.Do(ctx, req, nil)
	return c.Explain(t, err)
}
