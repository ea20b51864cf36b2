package fakegithub

import (
	"bytes"
	_ "embed" // for the schema
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

//go:embed schema.graphql
var schemaText string

var schema = sync.OnceValue(func() *ast.Schema { return gqlparser.MustLoadSchema(&ast.Source{Input: schemaText}) })

// node is an object of the schema. A field is a JSON scalar, a *node, a []*node, a
// *fieldError, or a resolver that returns one of those.
type node struct {
	typename string
	fields   Object
}

type resolver func(arguments Object) any

// fieldError makes its field null, and is listed among the reply's errors.
type fieldError struct{ kind, message string }

// operation is a query that is valid under a schema.
type operation struct {
	schema     *ast.Schema
	selections ast.SelectionSet
	variables  Object
}

func parseOperation(schema *ast.Schema, call *apiCall) (*operation, error) {
	var sent struct {
		Query     string
		Variables Object
	}
	decoder := json.NewDecoder(bytes.NewReader(call.Payload))
	decoder.UseNumber()
	if err := decoder.Decode(&sent); err != nil {
		return nil, err
	}
	document, problems := gqlparser.LoadQueryWithRules(schema, sent.Query, nil)
	if problems != nil {
		return nil, problems
	}
	if len(document.Operations) != 1 {
		return nil, fmt.Errorf("%d operations in one query", len(document.Operations))
	}
	variables, err := validator.VariableValues(schema, document.Operations[0], sent.Variables)
	return &operation{schema, document.Operations[0].SelectionSet, variables}, err
}

// fieldsOf flattens the fragments that apply to a type, and merges fields with one alias.
func (op *operation) fieldsOf(typename string, selections ast.SelectionSet, into map[string]*ast.Field) map[string]*ast.Field {
	spread := func(condition string, selections ast.SelectionSet) {
		if condition == "" || slices.Contains(op.schema.GetPossibleTypes(op.schema.Types[condition]), op.schema.Types[typename]) {
			op.fieldsOf(typename, selections, into)
		}
	}
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			spread(selection.TypeCondition, selection.SelectionSet)
		case *ast.FragmentSpread:
			spread(selection.Definition.TypeCondition, selection.Definition.SelectionSet)
		case *ast.Field:
			if earlier := into[selection.Alias]; earlier != nil {
				merged := *earlier
				merged.SelectionSet = slices.Concat(earlier.SelectionSet, selection.SelectionSet)
				selection = &merged
			}
			into[selection.Alias] = selection
		}
	}
	return into
}

// possibleNodes counts as GitHub does before it runs a query: every page is taken to be full.
func (op *operation) possibleNodes(selections ast.SelectionSet) (count int) {
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			count += op.possibleNodes(selection.SelectionSet)
		case *ast.FragmentSpread:
			count += op.possibleNodes(selection.Definition.SelectionSet)
		case *ast.Field:
			inner := op.possibleNodes(selection.SelectionSet)
			if selection.Arguments.ForName("first") != nil {
				inner = integer(selection.ArgumentMap(op.variables)["first"]) * (1 + inner)
			}
			count += inner
		}
	}
	return count
}

func integer(argument any) int {
	n, _ := strconv.Atoi(fmt.Sprint(argument))
	return n
}

type execution struct {
	*operation
	errors  []Object
	objects int
}

func (e *execution) complete(value any, selections ast.SelectionSet, path []any) any {
	switch value := value.(type) {
	case *fieldError:
		e.errors = append(e.errors, Object{"type": value.kind, "message": value.message, "path": slices.Clone(path)})
		return nil
	case []*node:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = e.complete(item, selections, append(path, i))
		}
		return list
	case *node:
		if value == nil {
			return nil
		}
		return e.completeNode(value, selections, path)
	}
	return value
}

func (e *execution) completeNode(n *node, selections ast.SelectionSet, path []any) Object {
	e.objects++
	result := Object{}
	for alias, field := range e.fieldsOf(n.typename, selections, map[string]*ast.Field{}) {
		value := n.fields[field.Name]
		if resolve, lazy := value.(resolver); lazy {
			value = resolve(field.ArgumentMap(e.variables))
		} else if field.Name == "__typename" {
			value = n.typename
		}
		result[alias] = e.complete(value, field.SelectionSet, append(path, alias))
	}
	return result
}

func (s *Server) addGraphQLRoute() { s.addRoute(graphQLRoute, "", s.runQuery) }

func (s *Server) runQuery(call *apiCall) apiReply {
	const mostNodes = 500_000
	e := execution{operation: must(parseOperation(schema(), call))}
	if count := e.possibleNodes(e.selections); count > mostNodes {
		panic(fmt.Sprintf("the query asks for up to %d nodes", count))
	}
	body := Object{"data": e.completeNode(graph{s, call.Who}.root(), e.selections, nil)}
	if limit := s.options.MaxObjects; limit > 0 && e.objects > limit {
		return apiReply{Status: http.StatusOK, Body: body, fault: &Fault{Failure: s.options.Timeout, Status: http.StatusBadGateway}}
	}
	if e.errors != nil {
		body["errors"] = e.errors
	}
	return success(body)
}
