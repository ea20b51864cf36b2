package fakegithub

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
)

// The routes of git's own protocol, for a Fault. Of the failures, they have Status and Drop.
const (
	GitFetchRoute = "POST /git-upload-pack"
	GitPushRoute  = "POST /git-receive-pack"
)

// serveGitOrAPI answers fetches and pushes with the real git http-backend, and passes other
// requests on to the API.
func (s *Server) serveGitOrAPI(w http.ResponseWriter, req *http.Request) {
	path, ours := strings.CutPrefix(req.URL.Path, "/"+s.Repository)
	path = strings.TrimPrefix(path, ".git")
	if !ours || path != "/info/refs" && !strings.HasPrefix(path, "/git-") {
		s.ServeHTTP(w, req)
		return
	}
	payload, err := io.ReadAll(req.Body)
	if err != nil {
		return // the client has gone
	}
	var who Identity
	if _, token, ok := req.BasicAuth(); ok {
		who, _ = s.identify("Bearer " + token)
	}
	pushes := strings.Contains(req.URL.RequestURI(), "git-receive-pack")
	switch {
	case who.Login == "" && (pushes || s.options.Private):
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
		return
	case pushes && !who.may("contents", true):
		http.Error(w, "Write access to repository not granted.", http.StatusForbidden)
		return
	}

	git, _ := exec.LookPath("git")
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{
		"GIT_PROJECT_ROOT=" + s.git.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + who.Login,
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	}}
	// CGI cannot pass on a body of unknown length.
	req.URL.Path, req.TransferEncoding = path, nil
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(payload)), int64(len(payload))
	fault := s.nextFault(req.Method + " " + path)
	if fault == nil {
		backend.ServeHTTP(w, req)
		return
	}
	if fault.After {
		backend.ServeHTTP(httptest.NewRecorder(), req)
	}
	if fault.Failure == Drop {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(fault.reply("").Status)
}
