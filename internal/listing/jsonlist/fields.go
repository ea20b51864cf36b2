package jsonlist

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/oneline"
	"github.com/perfprune/perfprune/internal/listing/table"
	"github.com/perfprune/perfprune/internal/textio"
)

// fields holds the strings and numbers of one JSON value that can identify a commit or PR. Its keys
// are paths such as ".commit.sha", or "" if the value is itself a string.
type fields map[string]string

// paths puts a dot before each of names and each word of more, to make keys of fields.
func paths(names []string, more string) []string {
	var all []string
	for _, name := range slices.Concat(names, strings.Fields(more)) {
		all = append(all, "."+name)
	}
	return all
}

var (
	hashPaths  = paths(textio.CommitColumns, "commit.oid commit.sha commit.id commit.hash mergecommit.oid")
	prPaths    = paths(table.PRNames, "number pr.number")
	titlePaths = paths(table.TitleNames, "commit.messageheadline commit.message")
	urlPaths   = paths(nil, "htmlurl url commit.url")
	knownPaths = func() map[string]bool {
		known := map[string]bool{"": true}
		for _, path := range slices.Concat(hashPaths, prPaths, titlePaths, urlPaths, paths(nil, "id mergecommitsha mergedat")) {
			known[path] = true
		}
		return known
	}()
)

// record stores a string or number under its path. It ignores paths that cannot describe an entry.
func (f fields) record(path string, token json.Token) {
	if rest, ok := strings.CutPrefix(path, ".node."); ok { // a GraphQL edge
		path = "." + rest
	}
	if !knownPaths[path] {
		return
	}
	switch value := token.(type) {
	case string:
		f[path] = value
	case json.Number:
		if path != "" && path != ".id" {
			f[path] = value.String()
		}
	}
}

// first returns the first value under one of the paths that isValid accepts, or "".
func (f fields) first(paths []string, isValid func(string) bool) string {
	for _, path := range paths {
		if value := strings.TrimSpace(f[path]); isValid(value) {
			return value
		}
	}
	return ""
}

// entry builds an entry from the fields. The result has neither a hash nor a PR if the fields name
// none, or if they describe an issue.
func (f fields) entry() entry.Entry {
	if text, isScalar := f[""]; isScalar {
		return oneline.ParseCell(oneline.FirstLine(text))
	}
	isSet := func(value string) bool { return value != "" }
	e := entry.Entry{
		Hash:    f.first(hashPaths, history.LooksLikeHash),
		PR:      entry.ParsePR(strings.TrimPrefix(f.first(prPaths, isSet), "#")),
		Subject: candidate.ClipSubject(oneline.FirstLine(f.first(titlePaths, isSet))),
	}
	if id := f[".id"]; len(id) == entry.FullHash && history.LooksLikeHash(id) {
		e.Fill(entry.Entry{Hash: id})
	}
	// Before the merge, merge_commit_sha is a trial merge that will never land.
	if merge := f[".mergecommitsha"]; f[".mergedat"] != "" && history.LooksLikeHash(merge) {
		e.Fill(entry.Entry{Hash: merge})
	}
	url := f.first(urlPaths, isSet)
	if strings.Contains(url, "/issues/") {
		return entry.Entry{}
	}
	if ref, ok := entry.ParseURL(url); ok {
		e.Fill(ref)
		e.Repo = ref.Repo
	}
	return e
}
