package githubapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
)

type graphQLError struct {
	Type, Message string
	Path          []any
}

func (e graphQLError) isTimeout() bool {
	message := strings.ToLower(e.Message)
	return e.Type == "RESOURCE_LIMITS_EXCEEDED" || e.Type == "MAX_NODE_LIMIT_EXCEEDED" || e.Type == "SERVICE_UNAVAILABLE" ||
		e.Type == "" && (strings.Contains(message, "timeout") || strings.Contains(message, "something went wrong"))
}

// graphQL runs a query and decodes its data. A partial answer is an error, except that what
// was not found inside a repository is left null.
func (c *Client) graphQL(ctx context.Context, t task, document string, variables map[string]any, data any) error {
	if err := c.needToken(t); err != nil {
		return err
	}
	req, err := c.rest.NewRequest(http.MethodPost, c.config.GraphQLURL, map[string]any{"query": document, "variables": variables})
	if err != nil {
		return err
	}
	var reply struct {
		Data   json.RawMessage
		Errors []graphQLError
	}
	_, err = c.rest.Do(ctx, req, &reply)
	if hasStatus(err, http.StatusNotFound) || errors.As(err, new(*json.SyntaxError)) || err == nil && reply.Data == nil && reply.Errors == nil {
		return fmt.Errorf("cannot %s: %s %w; check GITHUB_GRAPHQL_URL", t.what, c.config.GraphQLURL, errNotGraphQL)
	}
	if err != nil {
		return c.explain(t, err)
	}
	for _, e := range reply.Errors {
		switch {
		case e.Type == "NOT_FOUND" && len(e.Path) > 1:
		case e.Type == "NOT_FOUND":
			return c.notFound(t)
		case e.Type == "FORBIDDEN" || e.Type == "INSUFFICIENT_SCOPES":
			return forbidden(t, e.Message)
		default:
			return fmt.Errorf("cannot %s: GitHub answered: %s", t.what, oneLine(e.Message))
		}
	}
	return c.explain(t, json.Unmarshal(reply.Data, data))
}

var errNotGraphQL = errors.New("is not a GraphQL endpoint")

// query asks for several fields of the repository at once.
type query struct {
	parameters, fields []string
	variables          map[string]any
}

// variable declares a value and returns its name. No value is ever part of a query's text.
func (q *query) variable(graphQLType string, value any) string {
	name := fmt.Sprint("v", len(q.parameters))
	if q.variables == nil {
		q.variables = map[string]any{}
	}
	q.variables[name] = value
	q.parameters = append(q.parameters, fmt.Sprintf(", $%s: %s", name, graphQLType))
	return "$" + name
}

func (q *query) text(value string) string { return q.variable("String!", value) }

func (q *query) add(format string, args ...any) {
	q.fields = append(q.fields, alias(len(q.fields))+": "+fmt.Sprintf(format, args...))
}

func alias(index int) string { return fmt.Sprint("f", index) }

func (q *query) document() string {
	document := fmt.Sprintf("query($owner: String!, $name: String!%s) { repository(owner: $owner, name: $name) {\n%s\n} }",
		strings.Join(q.parameters, ""), strings.Join(q.fields, "\n"))
	if strings.Contains(document, "...commit") {
		document += commitFragment // an unused fragment is an error
	}
	return document
}

// ask runs q and returns the value of each field, nil where there is none.
func ask[T any](ctx context.Context, c *Client, t task, q *query) ([]*T, error) {
	variables := map[string]any{"owner": c.owner, "name": c.name}
	maps.Copy(variables, q.variables)
	var data struct{ Repository map[string]*T }
	if err := c.graphQL(ctx, t, q.document(), variables, &data); err != nil {
		return nil, err
	}
	values := make([]*T, len(q.fields))
	for i := range values {
		value, answered := data.Repository[alias(i)]
		if !answered {
			return nil, fmt.Errorf("cannot %s: GitHub's answer is incomplete; try again", t.what)
		}
		values[i] = value
	}
	return values, nil
}

// askEach adds one field for each item, at most batch to a request, and fewer after a timeout.
func askEach[T, Item any](ctx context.Context, c *Client, t task, items []Item, batch int, add func(*query, Item)) ([]*T, error) {
	values := make([]*T, 0, len(items))
	for size := batch; len(values) < len(items); {
		size = min(size, len(items)-len(values))
		var q query
		for _, item := range items[len(values):][:size] {
			add(&q, item)
		}
		some, err := ask[T](shrinkableIf(ctx, size > 1), c, t, &q)
		if c.mustShrink(err) {
			size /= 2
			continue
		}
		if err != nil {
			return nil, err
		}
		values = append(values, some...)
		size = min(batch, size+size/4+1)
	}
	return values, nil
}

// shrinkableIf marks a request that is better made smaller than repeated after a timeout.
func shrinkableIf(ctx context.Context, can bool) context.Context {
	return handBack(ctx, func(s *setback) bool { return can && s.slow })
}

func (c *Client) mustShrink(err error) bool {
	s, ok := asSetback(err)
	if ok {
		c.config.Notify(s.Error() + "; asking for less at a time")
	}
	return ok
}

// connection is a page of a GraphQL list.
type connection[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   *string
	}
}

const pageInfo = "pageInfo { hasNextPage endCursor }"

// everyNode reads a GraphQL list to its end. The first cursor is nil.
func everyNode[T any](page func(after *string) (*connection[T], error)) ([]T, error) {
	var all []T
	for after := (*string)(nil); ; {
		list, err := page(after)
		if err != nil || list == nil {
			return all, err
		}
		all = append(all, list.Nodes...)
		if !list.PageInfo.HasNextPage {
			return all, nil
		}
		next := list.PageInfo.EndCursor
		if next == nil || after != nil && *next == *after {
			return nil, errors.New("GitHub cut a list off without a way to its next page; try again")
		}
		after = next
	}
}
