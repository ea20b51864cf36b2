package fakegithub

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

// graph builds the nodes that one caller sees.
type graph struct {
	*Server
	who Identity
}

func (g graph) root() *node {
	return &node{"Query", Object{
		"viewer": &node{"User", Object{"login": g.who.Login}},
		"repository": resolver(func(args Object) any {
			if name := fmt.Sprint(args["owner"], "/", args["name"]); !g.isVisible(g.who, name) {
				return &fieldError{"NOT_FOUND", "Could not resolve to a Repository with the name '" + name + "'."}
			}
			return g.repository()
		}),
	}}
}

func (g graph) requiring(permission string, resolve resolver) resolver {
	if !g.who.may(permission, false) {
		return func(Object) any { return &fieldError{"FORBIDDEN", notAccessibleMessage} }
	}
	return resolve
}

func (g graph) repository() *node {
	return &node{"Repository", Object{
		"id":               "R_" + g.Repository,
		"defaultBranchRef": g.requiring("contents", func(Object) any { return g.ref("refs/heads/", g.git.defaultBranch) }),
		"ref":              g.requiring("contents", func(args Object) any { return g.qualifiedRef(args["qualifiedName"].(string)) }),
		"refs": g.requiring("contents", func(args Object) any {
			prefix := args["refPrefix"].(string)
			return connection("Ref", args, g.git.refNames(prefix), func(name string) *node { return g.ref(prefix, name[len(prefix):]) })
		}),
		"object": g.requiring("contents", func(args Object) any {
			if oid, given := args["oid"].(string); given {
				return g.object(g.git.object(wholeHash(oid)))
			}
			return g.expression(args["expression"].(string))
		}),
		"pullRequest": g.requiring("pull-requests", func(args Object) any {
			if p := g.pull(int64(integer(args["number"]))); p != nil {
				return g.pullRequest(p)
			}
			return &fieldError{"NOT_FOUND", fmt.Sprintf("Could not resolve to a PullRequest with the number of %v.", args["number"])}
		}),
	}}
}

func (g graph) expression(expression string) any {
	o := g.git.object(expression)
	if g.options.NoSuffixes && strings.ContainsAny(expression, "~^") {
		o = nil
	}
	if o == nil && g.options.ExpressionErrors {
		return &fieldError{"UNPROCESSABLE", "The expression could not be resolved."}
	}
	return g.object(o)
}

func wholeHash(oid string) string {
	if _, ok := history.ParseHash(oid); !ok {
		panic(fmt.Sprintf("%q is no GitObjectID", oid))
	}
	return oid
}

func (g graph) qualifiedRef(fullName string) *node {
	parts := strings.SplitN(fullName, "/", 3)
	name := parts[len(parts)-1]
	return g.ref(strings.TrimSuffix(fullName, name), name)
}

func (g graph) ref(prefix, name string) *node {
	o := g.git.ref(prefix + name)
	if o == nil {
		return nil
	}
	return &node{"Ref", Object{"name": name, "target": g.object(o)}}
}

func (g graph) object(o *gitObject) *node {
	switch {
	case o == nil:
		return nil
	case o.kind == "commit":
		return g.commitAt(o.hash)
	case o.kind == "tree":
		return g.tree(o.hash)
	case o.kind == "tag":
		return &node{"Tag", Object{"oid": o.hash.String(), "target": g.object(g.git.object(strings.Fields(string(o.content))[1]))}}
	}
	return &node{"Blob", Object{"oid": o.hash.String(), "text": textOf(o.content)}}
}

// textOf returns a blob's text as GitHub does: null if it is binary, and truncated if it is long.
func textOf(content []byte) any {
	if slices.Contains(content, 0) {
		return nil
	}
	return string(content[:min(len(content), 512_000)])
}

func (g graph) commitAt(hash history.Hash) *node { return g.commit(g.git.commit(hash)) }

func (g graph) commit(c *history.Commit) *node {
	if c == nil {
		return nil
	}
	return &node{"Commit", Object{
		"oid": c.Hash.String(), "message": c.Message, "committedDate": c.Time, "tree": g.tree(c.Tree),
		"committer":  &node{"GitActor", Object{"email": c.CommitterEmail}},
		"repository": resolver(func(Object) any { return g.repository() }),
		"parents":    resolver(func(args Object) any { return connection("Commit", args, c.Parents, g.commitAt) }),
		"history": resolver(func(args Object) any {
			return connection("CommitHistory", args, g.git.log(c, integer(args["after"])+integer(args["first"])+1), g.commit)
		}),
		"file": resolver(func(args Object) any {
			path := args["path"].(string)
			if file := g.git.file(c, path); file.Exists() {
				return treeEntry(entry{path[strings.LastIndexByte(path, '/')+1:], file})
			}
			return &fieldError{"NOT_FOUND", "Could not resolve file for path '" + path + "'."}
		}),
		"associatedPullRequests": g.requiring("pull-requests", func(args Object) any {
			return connection("PullRequest", args, g.pullsWhere(func(p *Pull) bool {
				return !p.Closed && (p.Head == c.Hash || p.Landed == c.Hash || slices.Contains(p.Commits, c.Hash))
			}), g.pullRequest)
		}),
	}}
}

func (g graph) tree(hash history.Hash) *node {
	return &node{"Tree", Object{"oid": hash.String(), "entries": resolver(func(Object) any {
		entries, present := g.git.entries(hash)
		if !present {
			return nil
		}
		if limit := g.options.MaxTreeEntries; limit > 0 {
			entries = entries[:min(limit, len(entries))]
		}
		return nodes(entries, treeEntry)
	})}}
}

func treeEntry(e entry) *node {
	return &node{"TreeEntry", Object{"oid": e.Hash.String(), "nameRaw": []byte(e.name), "mode": e.Mode}}
}

func (g graph) pullRequest(p *Pull) *node {
	n := &node{"PullRequest", Object{
		"number": p.Number, "repository": g.repository(), "headRefOid": p.Head.String(),
		"baseRefOid": p.baseWhenOpened.String(), "baseRefName": p.Base, "baseRef": g.ref("refs/heads/", p.Base),
		"merged": p.merged(), "mergedAt": p.mergedAt(), "mergeCommit": g.commitAt(p.Landed),
		"labels": resolver(func(args Object) any {
			return connection("Label", args, g.Labels(p.Number), func(name string) *node { return &node{"Label", Object{"name": name}} })
		}),
	}}
	if !p.merged() {
		n.fields["potentialMergeCommit"] = g.commitAt(p.TestMerge)
	}
	return n
}

func nodes[T any](items []T, render func(T) *node) []*node {
	rendered := make([]*node, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rendered
}

func connection[T any](kind string, args Object, items []T, render func(T) *node) *node {
	first, start := integer(args["first"]), min(integer(args["after"]), len(items))
	if first < 1 || first > 100 {
		panic(fmt.Sprintf("first must be 1 to 100, not %v", args["first"]))
	}
	end := min(start+first, len(items))
	return &node{kind + "Connection", Object{
		"nodes": nodes(items[start:end], render), "totalCount": len(items),
		"pageInfo": &node{"PageInfo", Object{"hasNextPage": end < len(items), "endCursor": strconv.Itoa(end)}},
	}}
}
