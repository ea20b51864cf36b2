//go:build conformance

package fakegithub

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/perfprune/perfprune/internal/history"
)

var publishedSchema = sync.OnceValues(func() (*ast.Schema, error) {
	text, err := readDescription("schema.graphql")
	if err != nil {
		return nil, err
	}
	document, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Name: "schema.graphql", Input: string(text)})
	if err != nil {
		return nil, err
	}
	// GitHub deprecates fields that their interfaces do not, which the parser refuses. The marks
	// are put back once it has built the schema.
	for _, definition := range document.Definitions {
		for _, field := range definition.Fields {
			defer func(marks ast.DirectiveList) { field.Directives = marks }(field.Directives)
			field.Directives = nil
		}
	}
	return validator.ValidateSchemaDocument(document)
})

func conformToSchema(e exchange) error {
	published, err := publishedSchema()
	if err != nil {
		return err
	}
	op, err := parseOperation(published, e.call)
	if err != nil || e.reply.Status != http.StatusOK {
		return err
	}
	// These two answers to a timeout are outside the specification, but GitHub gives them.
	if body := string(bytes.TrimSpace(e.body)); body == "" || body == `{"data":null}` {
		return nil
	}
	var reply struct {
		Data   any
		Errors []any
	}
	if err := json.Unmarshal(e.body, &reply); err != nil {
		return err
	}
	return op.check(reply.Data, &ast.Type{NamedType: "Query", NonNull: reply.Errors == nil}, op.selections)
}

// check compares a value of a reply with the type that the schema gives it.
func (op *operation) check(value any, t *ast.Type, selections ast.SelectionSet) error {
	list, isList := value.([]any)
	object, isObject := value.(Object)
	switch {
	case value == nil && !t.NonNull:
		return nil
	case isList && t.Elem != nil:
		for _, item := range list {
			if err := op.check(item, t.Elem, selections); err != nil {
				return err
			}
		}
		return nil
	case isObject && t.Elem == nil && selections != nil:
		return op.checkObject(object, t.NamedType, selections)
	case t.Elem == nil && selections == nil && isScalar(value, t.NamedType):
		return nil
	}
	return fmt.Errorf("%v is no %s", value, t)
}

// checkObject accepts an object that has exactly the fields selected for one possible type.
func (op *operation) checkObject(object Object, typename string, selections ast.SelectionSet) error {
	var problems []error
	for _, possible := range op.schema.GetPossibleTypes(op.schema.Types[typename]) {
		err := op.checkFields(object, op.fieldsOf(possible.Name, selections, map[string]*ast.Field{}), possible.Name)
		if err == nil {
			return nil
		}
		problems = append(problems, err)
	}
	return fmt.Errorf("in %s: %w", typename, errors.Join(problems...))
}

func (op *operation) checkFields(object Object, fields map[string]*ast.Field, typename string) error {
	if got, want := slices.Sorted(maps.Keys(object)), slices.Sorted(maps.Keys(fields)); !slices.Equal(got, want) {
		return fmt.Errorf("%s has the fields %v, not %v", typename, got, want)
	}
	for alias, field := range fields {
		if field.Name == "__typename" && object[alias] != typename {
			return fmt.Errorf("%v is no %s", object[alias], typename)
		}
		if field.Definition.Directives.ForName("deprecated") != nil {
			return fmt.Errorf("%s.%s is deprecated", typename, field.Name)
		}
		if err := op.check(object[alias], field.Definition.Type, field.SelectionSet); err != nil {
			return fmt.Errorf("%s: %w", alias, err)
		}
	}
	return nil
}

func isScalar(value any, typename string) (ok bool) {
	text, ok := value.(string)
	var err error
	switch typename {
	case "Boolean":
		_, ok = value.(bool)
	case "Int":
		n, isNumber := value.(float64)
		ok = isNumber && n == math.Trunc(n) && math.Abs(n) <= math.MaxInt32
	case "GitObjectID":
		_, ok = history.ParseHash(text)
	case "DateTime":
		_, err = time.Parse(time.RFC3339, text)
	case "Base64String":
		_, err = base64.StdEncoding.DecodeString(text)
	}
	return ok && err == nil
}
