package transport

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"
)

// The fake GitHub speaks HTTP/1.1, which has no streams to reset.
func TestAResetStreamIsATimeoutOnlyForAQuery(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		if req.ProtoMajor != 2 {
			t.Errorf("the protocol is %s", req.Proto)
		}
		panic(http.ErrAbortHandler)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	usual := network
	network = server.Client().Transport
	defer func() { network = usual }()

	api, _ := url.Parse(server.URL)
	client := &http.Client{Transport: New(Options{Timeout: time.Minute}, api, api.ResolveReference(&url.URL{Path: "/graphql"}))}
	ctx := WithoutRetry(t.Context(), func(*TemporaryError) bool { return true })
	for path, want := range map[string]bool{"/graphql": true, "/user": false} {
		req, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+path, nil)
		_, err := client.Do(req) //nolint:bodyclose // there is no reply
		if e := AsTemporary(err); e == nil || e.TimedOut != want {
			t.Errorf("%s: %#v", path, err)
		}
	}
}
