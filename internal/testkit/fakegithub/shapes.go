package fakegithub

import (
	"hash/crc32"
	"strings"
	"time"
)

// longAgo is the date of whatever has no date that matters.
var longAgo = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// resource adds the URL fields that GitHub's schema requires and no client reads: "url", and
// NAME_url for each space-separated name.
func (s *Server) resource(addresses string, o Object) Object {
	o["node_id"] = "node"
	for _, name := range append(strings.Fields(addresses), "") {
		if key := strings.TrimPrefix(name+"_url", "_"); o[key] == nil {
			o[key] = s.APIURL + "/" + name
		}
	}
	return o
}

func idOf(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

// userJSON renders a user as GitHub does. A login that ends in "[bot]" is a bot.
func (s *Server) userJSON(login string) Object {
	kind := "User"
	if strings.HasSuffix(login, "[bot]") {
		kind = "Bot"
	}
	return s.resource("html avatar events followers following gists organizations received_events repos starred subscriptions",
		Object{"login": login, "id": idOf(login), "type": kind, "site_admin": false, "gravatar_id": ""})
}

// RepositoryJSON renders a repository, the Server's or a fork of it, as GitHub does.
func (s *Server) RepositoryJSON(fullName string) Object {
	owner, name, _ := strings.Cut(fullName, "/")
	o := s.resource(`archive assignees blobs branches clone collaborators comments commits compare contents contributors
		deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
		languages merges milestones mirror notifications pulls releases ssh stargazers statuses subscribers subscription svn tags teams trees`,
		Object{
			"id": idOf(fullName), "name": name, "full_name": fullName, "owner": s.userJSON(owner), "html_url": s.URL + "/" + fullName,
			"private": s.options.Private, "fork": fullName != s.Repository, "default_branch": s.git.defaultBranch,
		})
	fill(o, nil, "description homepage language license")
	fill(o, 0, "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count")
	fill(o, false, "archived disabled has_downloads has_issues has_pages has_projects has_wiki")
	return fill(o, longAgo, "created_at updated_at pushed_at")
}

// fill sets each of the space-separated keys to value.
func fill(o Object, value any, keys string) Object {
	for key := range strings.FieldsSeq(keys) {
		o[key] = value
	}
	return o
}

// orNull turns a zero value into JSON's null.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
