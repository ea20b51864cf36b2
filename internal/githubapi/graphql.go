package githubapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/perfprune/perfprune/internal/githubapi/transport"
)

var errNotGraphQL = errors.New("is not a GraphQL endpoint")

// graphQL runs a query and decodes its data. A partial answer is an error, except that what
// was not found inside a repository is left null, as are the fields whose aliases are in optional.
func (c *Client) graphQL(ctx context.Context, t Task, document string, variables map[string]any, optional map[string]bool, data any) error {
	if err := c.RequireToken(t); err != nil {
		return err
	}
	req, err := c.rest.NewRequest(http.MethodPost, c.config.GraphQLURL, map[string]any{"query": document, "variables": variables})
	if err != nil {
		return err
	}
	var reply struct {
		Data   json.RawMessage
		Errors []struct {
			Type, Message string
			Path          []any
		}
	}
	_, err = c.rest.Do(ctx, req, &reply)
	if HasStatus(err, http.StatusNotFound) || errors.As(err, new(*json.SyntaxError)) || err == nil && reply.Data == nil && reply.Errors == nil {
		return fmt.Errorf("cannot %s: %s %w; check GITHUB_GRAPHQL_URL", t.What, c.config.GraphQLURL, errNotGraphQL)
	}
	if err != nil {
		return c.Explain(t, err)
	}
	for _, e := range reply.Errors {
		switch {
		case e.Type == "NOT_FOUND" && len(e.Path) > 1:
		case e.Type == "NOT_FOUND":
			return c.NotFound(t)
		case e.Type == "FORBIDDEN" || e.Type == "INSUFFICIENT_SCOPES":
			return forbidden(t, e.Message)
		case len(e.Path) == 2 && optional[fmt.Sprint(e.Path[1])]:
		default:
			return fmt.Errorf("cannot %s: GitHub answered: %s", t.What, transport.OneLine(e.Message))
		}
	}
	return c.Explain(t, json.Unmarshal(reply.Data, data))
}

// Query is a GraphQL query for several fields of the client's repository. The zero value has none.
type Query struct {
	parameters, fields []string
	variables          map[string]any
	optional           map[string]bool // aliases
}

// Variable declares a value and returns its name. Values are never put in a query's text.
func (q *Query) Variable(graphQLType string, value any) string {
	name := fmt.Sprint("v", len(q.parameters))
	if q.variables == nil {
		q.variables = map[string]any{}
	}
	q.variables[name] = value
	q.parameters = append(q.parameters, fmt.Sprintf(", $%s: %s", name, graphQLType))
	return "$" + name
}

// Text declares a variable of type String.
func (q *Query) Text(value string) string { return q.Variable("String!", value) }

// Hash declares a variable of type GitObjectID.
func (q *Query) Hash(hash fmt.Stringer) string { return q.Variable("GitObjectID!", hash.String()) }

// Add adds a field. It may use the fragment "...commit", which selects a commit's own data.
func (q *Query) Add(format string, args ...any) {
	q.fields = append(q.fields, alias(len(q.fields))+": "+fmt.Sprintf(format, args...))
}

// AddOptional adds a field that is null, instead of failing the query, if GitHub reports an error for it.
func (q *Query) AddOptional(format string, args ...any) {
	if q.optional == nil {
		q.optional = map[string]bool{}
	}
	q.optional[alias(len(q.fields))] = true
	q.Add(format, args...)
}

func alias(index int) string { return fmt.Sprint("f", index) }

const commitFragment = `
fragment commit on Commit {
  oid tree { oid } committedDate committer { email } message
  parents(first: 8) { totalCount nodes { oid } }
}`

func (q *Query) document() string {
	document := fmt.Sprintf("query($owner: String!, $name: String!%s) { repository(owner: $owner, name: $name) {\n%s\n} }",
		strings.Join(q.parameters, ""), strings.Join(q.fields, "\n"))
	if strings.Contains(document, "...commit") {
		document += commitFragment // an unused fragment is an error
	}
	return document
}

// Ask runs q in one request, and returns the value of each field in the order in which they were
// added. A field that GitHub did not find is nil, and is no error.
func Ask[T any](ctx context.Context, c *Client, t Task, q *Query) ([]*T, error) {
	variables := map[string]any{"owner": c.owner, "name": c.name}
	maps.Copy(variables, q.variables)
	var data struct{ Repository map[string]*T }
	if err := c.graphQL(ctx, t, q.document(), variables, q.optional, &data); err != nil {
		return nil, err
	}
	values := make([]*T, len(q.fields))
	for i := range values {
		value, answered := data.Repository[alias(i)]
		if !answered {
			return nil, fmt.Errorf("cannot %s: GitHub's answer is incomplete; try again", t.What)
		}
		values[i] = value
	}
	return values, nil
}

// Batch is the number of items that a query asks for. It halves after a timeout, and grows
// slowly after a success. Use one Batch for all queries of a kind, so that they learn from each other.
type Batch struct{ size, limit int }

// NewBatch returns a Batch that starts at its limit.
func NewBatch(limit int) *Batch { return &Batch{limit, limit} }

func (b *Batch) grow() { b.size = min(b.limit, b.size+b.size/8+1) }

// AskEach queries one field for each item, which add adds, and returns the values in the order of the
// items. It sends them in batches, and halves the batch after a timeout or a reply that is too large.
func AskEach[T, Item any](ctx context.Context, c *Client, t Task, items []Item, batch *Batch, add func(*Query, Item)) ([]*T, error) {
	values := make([]*T, 0, len(items))
	for len(values) < len(items) {
		size := min(batch.size, len(items)-len(values))
		var q Query
		for _, item := range items[len(values):][:size] {
			add(&q, item)
		}
		some, err := Ask[T](Shrinkable(ctx, size > 1), c, t, &q)
		if c.ShouldShrink(err) || size > 1 && IsTooLarge(err) {
			batch.size = size / 2
			continue
		}
		if err != nil {
			return nil, err
		}
		values = append(values, some...)
		batch.grow()
	}
	return values, nil
}

// Shrinkable returns the context for a query. If the query can be made smaller, a timeout is
// not retried but returned, for ShouldShrink to recognise.
func Shrinkable(ctx context.Context, can bool) context.Context {
	return transport.WithoutRetry(ctx, func(e *transport.TemporaryError) bool { return can && e.TimedOut })
}

// ShouldShrink reports whether a Shrinkable query timed out, and if so tells the user.
func (c *Client) ShouldShrink(err error) bool {
	timeout := transport.AsTemporary(err)
	if timeout != nil {
		c.Notify(timeout.Error() + "; asking for less at a time")
	}
	return timeout != nil
}

// Connection is a page of a GraphQL list.
type Connection[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   *string
	}
}

// PageInfo selects the fields of Connection.PageInfo.
const PageInfo = "pageInfo { hasNextPage endCursor }"

// AskList reads a GraphQL list to its end, with smaller pages after a timeout. For each page,
// add adds one field, and gives the list the arguments in paging. Then list picks the list out
// of the field's value. If the field is null, the result is empty.
func AskList[Field, T any](ctx context.Context, c *Client, t Task, add func(q *Query, paging string), list func(*Field) Connection[T]) ([]T, error) {
	var all []T
	var after *string
	for batch := NewBatch(PageSize); ; {
		var q Query
		add(&q, fmt.Sprintf("first: %d, after: %s", batch.size, q.Variable("String", after)))
		fields, err := Ask[Field](Shrinkable(ctx, batch.size > 1), c, t, &q)
		if c.ShouldShrink(err) {
			batch.size /= 2
			continue
		}
		if err != nil || fields[0] == nil {
			return all, err
		}
		page := list(fields[0])
		all = append(all, page.Nodes...)
		if !page.PageInfo.HasNextPage {
			return all, nil
		}
		next := page.PageInfo.EndCursor
		if next == nil || after != nil && *next == *after {
			return nil, errors.New("GitHub cut a list off without a way to its next page; try again")
		}
		after = next
		batch.grow()
	}
}
