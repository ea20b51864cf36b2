package fakegithub

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

// apiCall is a request that has reached its handler.
type apiCall struct {
	*http.Request
	Who     Identity // zero if anonymous
	Payload []byte
}

// Int returns a number in the path, or zero.
func (c *apiCall) Int(name string) int64 {
	n, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return n
}

// apiReply is a handler's answer. Body, unless nil, is sent as JSON.
type apiReply struct {
	Status int
	Header http.Header
	Body   any
	fault  *Fault // that the handler wants applied to this reply
}

// Object is a JSON object.
type Object = map[string]any

// success answers 200.
func success(body any) apiReply { return apiReply{Status: http.StatusOK, Body: body} }

// refusal answers with an error in GitHub's form.
func refusal(status int, message string) apiReply {
	return apiReply{Status: status, Body: Object{"message": message, "documentation_url": "https://docs.github.com/rest", "status": strconv.Itoa(status)}}
}

func notFound() apiReply { return refusal(http.StatusNotFound, "Not Found") }

func notAccessible() apiReply { return refusal(http.StatusForbidden, notAccessibleMessage) }

const (
	notAccessibleMessage = "Resource not accessible by integration"
	graphQLRoute         = "POST /graphql"
	inRepo               = " /repos/{owner}/{repo}/"
)

type route struct {
	pattern, permission string
	handle              func(*apiCall) apiReply
}

// addRoute adds a REST route. The pattern is a method and a path spelt as in GitHub's OpenAPI
// description; a last "{name...}" takes slashes. Of two that fit, the earlier is used. The
// permission, such as "contents", is needed to read with GET and to write otherwise; "" is none.
// Handlers run concurrently.
func (s *Server) addRoute(pattern, permission string, handle func(*apiCall) apiReply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes = append(s.routes, route{pattern, permission, handle})
}

// match returns the values of the route's parameters, or nil.
func (r route) match(method, path string) map[string]string {
	wanted, got := strings.Split(r.pattern, "/"), strings.Split(method+" "+path, "/")
	if last := len(wanted) - 1; strings.HasSuffix(r.pattern, "...}") && len(got) > last {
		got = append(got[:last], strings.Join(got[last:], "/"))
	}
	if len(wanted) != len(got) {
		return nil
	}
	values := map[string]string{}
	for i, part := range wanted {
		if strings.HasPrefix(part, "{") {
			values[strings.Trim(part, "{.}")] = got[i]
		} else if part != got[i] {
			return nil
		}
	}
	return values
}

func (s *Server) findRoute(req *http.Request) (route, map[string]string) {
	path, ok := strings.CutPrefix(s.URL+req.URL.Path, s.APIURL)
	if s.URL+req.URL.Path == s.GraphQLURL {
		path, ok = "/graphql", true
	} else if path == "/graphql" {
		ok = false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.routes {
		if values := r.match(req.Method, path); ok && values != nil {
			return r, values
		}
	}
	return route{}, nil
}

// ServeHTTP answers a request to the API.
func (s *Server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	payload, err := io.ReadAll(req.Body)
	if err != nil {
		return // the client has gone
	}
	r, values := s.findRoute(req)
	if values == nil {
		s.violation("no route for %s %s", req.Method, req.URL)
		http.NotFound(w, req)
		return
	}
	for name, value := range values {
		req.SetPathValue(name, value)
	}
	call := &apiCall{Request: req, Payload: payload}
	fault := s.nextFault(r.pattern)
	var reply apiReply
	if fault == nil || fault.After || fault.Failure == CutOff {
		reply = s.answer(r, call)
	}
	fault = cmp.Or(fault, reply.fault)
	if fault != nil && fault.Failure != CutOff {
		reply = fault.reply(r.pattern)
	}
	body := encode(reply.Body)
	if err := conform(exchange{r.pattern, values, call, reply, body}); err != nil {
		s.violation("%s %s does not conform: %w", req.Method, req.URL, err)
	}
	s.record(Request{Route: r.pattern, URI: req.URL.RequestURI(), Body: string(payload), Login: call.Who.Login, Status: reply.Status})
	maps.Copy(w.Header(), reply.Header)
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	send(w, req, reply.Status, body, fault)
}

// exchange is a request with its reply.
type exchange struct {
	route  string
	values map[string]string
	call   *apiCall
	reply  apiReply
	body   []byte
}

func encode(body any) []byte {
	if body == nil {
		return nil
	}
	var encoded bytes.Buffer
	if err := json.NewEncoder(&encoded).Encode(body); err != nil {
		panic(err)
	}
	return encoded.Bytes()
}

func (s *Server) record(request Request) {
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	if s.options.OnRequest != nil {
		s.options.OnRequest(request)
	}
}

func (s *Server) answer(r route, call *apiCall) (reply apiReply) {
	defer func() {
		if failure := recover(); failure != nil {
			s.violation("%s %s: %v", call.Method, call.URL, failure)
			reply = refusal(http.StatusNotImplemented, fmt.Sprint(failure))
		}
	}()
	var known bool
	call.Who, known = s.identify(call.Header.Get("Authorization"))
	if !known {
		return refusal(http.StatusUnauthorized, "Bad credentials")
	}
	if call.Who.refusalsLeft > 0 {
		return newTokenRefusal(r.pattern, call.Who.refusalStatus)
	}
	header, spent := s.spend()
	if spent {
		return primaryLimit(r.pattern, header)
	}
	reply = s.authorized(r, call)
	maps.Copy(header, reply.Header)
	reply.Header = header
	return reply
}

func (s *Server) authorized(r route, call *apiCall) apiReply {
	writes := call.Method != http.MethodGet
	switch owner := call.PathValue("owner"); {
	case call.Who.Login == "" && writes:
		return refusal(http.StatusUnauthorized, "Requires authentication")
	case owner != "" && !s.isVisible(call.Who, owner+"/"+call.PathValue("repo")):
		return notFound()
	case r.permission != "" && !call.Who.may(r.permission, writes):
		return notAccessible()
	}
	return r.handle(call)
}

func (s *Server) isVisible(who Identity, repository string) bool {
	return strings.EqualFold(repository, s.Repository) && (!s.options.Private || who.Login != "")
}

// Decode reads the request's JSON into v. A field that v lacks is a violation.
func (c *apiCall) Decode(v any) {
	decoder := json.NewDecoder(bytes.NewReader(c.Payload))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		panic(fmt.Errorf("bad request body: %w", err))
	}
}
