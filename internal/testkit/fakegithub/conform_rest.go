//go:build conformance

package fakegithub

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

type description struct {
	Paths, Components map[string]map[string]json.RawMessage
}

var wholeDescription = sync.OnceValues(func() (d description, err error) {
	text, err := readDescription("api.github.com.json")
	if err == nil {
		err = json.Unmarshal(text, &d)
	}
	return d, err
})

var reference = regexp.MustCompile(`"#/components/(\w+)/([^"/]+)"`)

// loadOperation loads one operation and what it refers to. The whole would take seconds.
func loadOperation(pattern string) (*routers.Route, error) {
	whole, err := wholeDescription()
	if err != nil {
		return nil, err
	}
	method, path, _ := strings.Cut(strings.Replace(pattern, "...}", "}", 1), " ")
	text := whole.Paths[path][strings.ToLower(method)]
	if text == nil {
		return nil, fmt.Errorf("GitHub has no operation %s", pattern)
	}
	components := map[string]map[string]json.RawMessage{}
	for pending := [][]byte{text, []byte(`"#/components/schemas/basic-error"`)}; len(pending) > 0; pending = pending[1:] {
		for _, m := range reference.FindAllStringSubmatch(string(pending[0]), -1) {
			kind, name := m[1], m[2]
			if components[kind] == nil {
				components[kind] = map[string]json.RawMessage{}
			}
			if _, copied := components[kind][name]; !copied {
				components[kind][name] = whole.Components[kind][name]
				pending = append(pending, whole.Components[kind][name])
			}
		}
	}
	part := Object{"openapi": "3.0.3", "paths": Object{path: Object{strings.ToLower(method): text}}, "components": components}
	doc, err := openapi3.NewLoader().LoadFromData(encode(part))
	if err != nil {
		return nil, err
	}
	item := doc.Paths.Value(path)
	return &routers.Route{Spec: doc, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)}, nil
}

var operations sync.Map

func conformToOpenAPI(e exchange) error {
	load, _ := operations.LoadOrStore(e.route, sync.OnceValues(func() (*routers.Route, error) { return loadOperation(e.route) }))
	route, err := load.(func() (*routers.Route, error))()
	if err != nil {
		return err
	}
	req := e.call.Clone(context.Background())
	req.Body = io.NopCloser(bytes.NewReader(e.call.Payload))
	for name := range req.URL.Query() {
		if route.Operation.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("GitHub has no query parameter %q here", name)
		}
	}
	options := &openapi3filter.Options{IncludeResponseStatus: true, SkipSettingDefaults: true}
	options.WithCustomSchemaErrorFunc(func(e *openapi3.SchemaError) string {
		return fmt.Sprintf("at /%s: %s", strings.Join(e.JSONPointer(), "/"), e.Reason)
	})
	input := &openapi3filter.RequestValidationInput{Request: req, PathParams: e.values, Route: route, Options: options}
	if err := openapi3filter.ValidateRequest(req.Context(), input); err != nil {
		return err
	}
	return conformReply(e, input)
}

func conformReply(e exchange, request *openapi3filter.RequestValidationInput) error {
	switch status := e.reply.Status; {
	case status == 0: // a dropped connection
		return nil
	case status >= 400 && request.Route.Operation.Responses.Status(status) == nil:
		// The description leaves out the failures that any operation can have, such as 401 and 502.
		var body any
		if err := json.Unmarshal(e.body, &body); err != nil {
			return err
		}
		return request.Route.Spec.Components.Schemas["basic-error"].Value.VisitJSON(body)
	}
	header := http.Header{"Content-Type": {"application/json"}}
	maps.Copy(header, e.reply.Header)
	reply := &openapi3filter.ResponseValidationInput{RequestValidationInput: request, Status: e.reply.Status, Header: header, Options: request.Options}
	return openapi3filter.ValidateResponse(request.Request.Context(), reply.SetBodyBytes(e.body))
}
