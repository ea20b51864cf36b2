package fakegithub

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"path"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// Workflow is a workflow file.
type Workflow struct {
	ID         int64
	File, Name string // such as "nightly.yml" and "Nightly"
}

// Run is one attempt of a workflow run.
type Run struct {
	ID         int64 // a new one by default; a later attempt repeats it
	Attempt    int   // 1 by default
	Number     int   // counted by default
	Workflow   string
	Commit     history.Hash
	Event      string // "schedule" by default
	Conclusion string // "success" by default
	Jobs       []Job
	Running    bool // so it has no logs yet
	Expired    bool // so it has no logs any more
}

// Job is a job of a Run.
type Job struct {
	ID        int64 // a new one by default
	Name, Log string
}

// AddWorkflow adds a workflow and returns it with its ID.
func (s *Server) AddWorkflow(file, name string) Workflow {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.workflows = append(s.workflows, Workflow{s.nextID(), file, name})
	return s.workflows[len(s.workflows)-1]
}

// AddRun adds the newest run, and returns it with its defaults filled in. Its Workflow is a
// file's name, "perf.yml" by default, and is added if it is new.
func (s *Server) AddRun(run Run) Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	run.Workflow = cmp.Or(run.Workflow, "perf.yml")
	if !slices.ContainsFunc(s.workflows, func(w Workflow) bool { return w.File == run.Workflow }) {
		s.workflows = append(s.workflows, Workflow{s.nextID(), run.Workflow, run.Workflow})
	}
	run.ID, run.Attempt, run.Number = cmp.Or(run.ID, s.nextID()), max(run.Attempt, 1), cmp.Or(run.Number, len(s.runs)+1)
	run.Event, run.Conclusion, run.Jobs = cmp.Or(run.Event, "schedule"), cmp.Or(run.Conclusion, "success"), slices.Clone(run.Jobs)
	for i, job := range run.Jobs {
		run.Jobs[i] = Job{cmp.Or(job.ID, s.nextID()), cmp.Or(job.Name, "benchmark"), job.Log}
	}
	s.runs = append(s.runs, run)
	return run
}

func (s *Server) addActionRoutes() {
	const actions = "GET" + inRepo + "actions/"
	s.addRoute(actions+"workflows", "actions", s.listWorkflows)
	s.addRoute(actions+"workflows/{workflow_id}/runs", "actions", s.listRuns)
	s.addRoute(actions+"runs/{run_id}/logs", "actions", s.getLog)
	s.addRoute(actions+"runs/{run_id}/attempts/{attempt_number}/logs", "actions", s.getLog)
	s.addRoute(actions+"jobs/{job_id}/logs", "actions", s.getLog)
}

func counted(reply apiReply, key string, total int) apiReply {
	reply.Body = Object{"total_count": total, key: reply.Body}
	return reply
}

func (w Workflow) path() string { return path.Join(".github/workflows", w.File) }

func (s *Server) listWorkflows(call *apiCall) apiReply {
	s.mu.Lock()
	defer s.mu.Unlock()
	return counted(paged(call, s.workflows, func(w Workflow) Object {
		return s.resource("html badge", Object{"id": w.ID, "name": w.Name, "path": w.path(), "state": "active", "created_at": longAgo, "updated_at": longAgo})
	}), "workflows", len(s.workflows))
}

func (s *Server) listRuns(call *apiCall) apiReply {
	const mostFiltered = 1000
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.workflows, func(w Workflow) bool {
		return w.ID == call.Int("workflow_id") || w.File == call.PathValue("workflow_id")
	})
	if i < 0 {
		return notFound()
	}
	workflow, status := s.workflows[i], call.FormValue("status")
	var runs []Run
	for _, run := range slices.Backward(s.runs) {
		if run.Workflow == workflow.File && (status == "" || status == run.Conclusion && !run.Running) {
			runs = append(runs, run)
		}
	}
	total := len(runs)
	if status != "" {
		runs = runs[:min(total, mostFiltered)]
	}
	return counted(paged(call, runs, func(run Run) Object { return s.runJSON(workflow, run) }), "workflow_runs", total)
}

func (s *Server) runJSON(workflow Workflow, run Run) Object {
	repository := s.RepositoryJSON(s.Repository)
	o := s.resource("jobs logs check_suite cancel rerun artifacts workflow", Object{
		"id": run.ID, "run_number": run.Number, "run_attempt": run.Attempt, "html_url": s.Link("actions/runs/%d", run.ID),
		"workflow_id": workflow.ID, "path": workflow.path(), "name": workflow.Name, "display_title": workflow.Name,
		"event": run.Event, "status": "completed", "conclusion": run.Conclusion, "created_at": longAgo, "updated_at": longAgo,
		"head_sha": run.Commit.String(), "head_branch": s.git.defaultBranch, "head_commit": nil,
		"repository": repository, "head_repository": repository, "pull_requests": []Object{},
	})
	if run.Running {
		o["status"], o["conclusion"] = "in_progress", nil
	}
	if c := s.git.commit(run.Commit); c != nil {
		o["head_commit"] = Object{"id": c.Hash.String(), "tree_id": c.Tree.String(), "message": c.Message, "timestamp": c.Time, "author": nil, "committer": nil}
	}
	return o
}

func (s *Server) getLog(call *apiCall) apiReply {
	if call.Who.Login == "" {
		return refusal(http.StatusForbidden, "Must have admin rights to Repository.")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	run, log := s.findLog(call)
	switch {
	case run.ID == 0 || run.Running:
		return notFound()
	case run.Expired:
		return refusal(http.StatusGone, "Gone")
	}
	signature := rand.Text()
	s.downloads[signature] = log
	return apiReply{Status: http.StatusFound, Header: http.Header{"Location": {s.storage.URL + "/storage?sig=" + signature}}}
}

func (s *Server) findLog(call *apiCall) (Run, []byte) {
	attempt := int(call.Int("attempt_number"))
	for _, run := range slices.Backward(s.runs) {
		if run.ID == call.Int("run_id") && (attempt == 0 || attempt == run.Attempt) {
			return run, archive(run.Jobs)
		}
		for _, job := range run.Jobs {
			if job.ID == call.Int("job_id") {
				return run, []byte(job.Log)
			}
		}
	}
	return Run{}, nil
}

// archive holds each log twice, as GitHub's does: for the whole job, and for its one step.
func archive(jobs []Job) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i, job := range jobs {
		for _, name := range []string{fmt.Sprintf("%d_%s.txt", i, job.Name), job.Name + "/1_Run.txt"} {
			file, _ := w.Create(name) // a bytes.Buffer cannot fail
			_, _ = file.Write([]byte(job.Log))
		}
	}
	_ = w.Close()
	return packed.Bytes()
}

// storageHandler is the second server. An address works once, and a token is a violation.
func (s *Server) storageHandler() http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		if token := req.Header.Get("Authorization"); token != "" {
			s.violation("a token followed a redirect to the storage of logs: %s", token)
		}
		s.mu.Lock()
		log, signed := s.downloads[req.FormValue("sig")]
		delete(s.downloads, req.FormValue("sig"))
		s.mu.Unlock()
		status, fault := http.StatusOK, s.nextFault(StorageRoute)
		if !signed {
			status, log = http.StatusForbidden, nil
		} else if fault != nil && fault.Failure != CutOff {
			status, log = fault.reply(StorageRoute).Status, nil
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, idOf(string(log))))
		send(w, req, status, log, fault)
	}
}
