package fakegithub

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

func (s *Server) addContentRoutes() {
	s.addRoute("GET"+inRepo+"commits/{ref}", "contents", s.getCommit)
	s.addRoute("GET"+inRepo+"git/blobs/{file_sha}", "contents", s.getBlob)
	s.addRoute("GET"+inRepo+"contents/{path...}", "contents", s.getContents)
}

func (s *Server) commitNamed(name string) *history.Commit {
	if o := s.git.object(name + "^{commit}"); o != nil {
		return s.git.commit(o.hash)
	}
	return nil
}

func (s *Server) getCommit(call *apiCall) apiReply {
	const filesPerPage, mostFiles = 300, 3000
	c := s.commitNamed(call.PathValue("ref"))
	if c == nil {
		return refusal(http.StatusUnprocessableEntity, "No commit found for SHA: "+call.PathValue("ref"))
	}
	files := s.changedFiles(c)
	reply := pagedBy(call, filesPerPage, files[:min(len(files), mostFiles)], func(file Object) Object {
		return fill(s.resource("blob contents raw", file), 0, "additions deletions changes")
	})
	parents := []Object{}
	for _, parent := range c.Parents {
		parents = append(parents, s.resource("", Object{"sha": parent.String()}))
	}
	reply.Body = s.resource("html comments", Object{
		"sha": c.Hash.String(), "parents": parents, "files": reply.Body, "author": nil, "committer": nil,
		"commit": s.resource("", Object{
			"message": c.Message, "comment_count": 0, "tree": s.resource("", Object{"sha": c.Tree.String()}),
			"author": nil, "committer": Object{"email": c.CommitterEmail, "date": c.Time},
		}),
	})
	return reply
}

// changedFiles lists a commit's files. It pairs exact renames itself, as git's detection would
// need contents that a partial clone lacks.
func (s *Server) changedFiles(c *history.Commit) (files []Object) {
	args := []string{"diff-tree", "-r", "-z", "--no-renames", "--no-commit-id", "--root"}
	if len(c.Parents) > 0 {
		args = append(args, c.Parents[0].String())
	}
	fields := strings.Split(s.git.run(append(args, c.Hash.String())...), "\x00")
	unpaired := map[[2]string]Object{}
	for pair := range slices.Chunk(fields[:len(fields)-1], 2) {
		raw := strings.Fields(pair[0]) // :MODE MODE HASH HASH LETTER
		status := map[string]string{"A": "added", "D": "removed", "M": "modified", "T": "changed"}[raw[4]]
		file := Object{"filename": pair[1], "status": status, "sha": raw[3]}
		switch other := unpaired[[2]string{raw[3], raw[2]}]; {
		case other == nil || status != "added" && status != "removed":
			files, unpaired[[2]string{raw[2], raw[3]}] = append(files, file), file
			continue
		case status == "added":
			other["previous_filename"], other["filename"], other["sha"], other["status"] = other["filename"], pair[1], raw[3], "renamed"
		default:
			other["previous_filename"], other["status"] = pair[1], "renamed"
		}
		delete(unpaired, [2]string{raw[3], raw[2]})
	}
	return files
}

func (s *Server) getBlob(call *apiCall) apiReply {
	o := s.git.object(hashOf(call.PathValue("file_sha")).String())
	if o == nil || o.kind != "blob" {
		return notFound()
	}
	return success(s.blobJSON(o))
}

func (s *Server) blobJSON(o *gitObject) Object {
	var lines strings.Builder
	for line := range slices.Chunk(o.content, 45) {
		lines.WriteString(base64.StdEncoding.EncodeToString(line) + "\n")
	}
	return s.resource("", Object{"sha": o.hash.String(), "size": len(o.content), "encoding": "base64", "content": lines.String()})
}

func (s *Server) getContents(call *apiCall) apiReply {
	c, name := s.commitNamed(cmp.Or(call.FormValue("ref"), "HEAD")), call.PathValue("path")
	if c == nil {
		return notFound()
	}
	o := s.git.object(s.git.file(c, name).Hash.String())
	if o == nil {
		return notFound()
	}
	describe := func(name, kind string, o Object) Object {
		o["name"], o["path"], o["type"], o["_links"] = path.Base(name), name, kind, fill(Object{}, s.APIURL, "git html self")
		return s.resource("git html download", o)
	}
	if entries, isFolder := s.git.entries(o.hash); isFolder {
		listing := []Object{}
		for _, e := range entries {
			listing = append(listing, describe(name+"/"+e.name, map[bool]string{true: "file", false: "dir"}[e.IsRegular()], Object{"sha": e.Hash.String(), "size": 0}))
		}
		return success(listing)
	}
	file := describe(name, "file", s.blobJSON(o))
	if len(o.content) > 1<<20 {
		file["encoding"], file["content"] = "none", ""
	}
	return success(file)
}
