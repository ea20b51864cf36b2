package bot

import (
	"errors"
	"fmt"

	"github.com/perfprune/perfprune/internal/githubapi"
)

// pointer says where in the repository a listing is. The zero value stands for history, taken
// for want of a listing.
type pointer struct {
	// Path follows the repository's web address. So it outlasts a rename, and cannot name
	// another repository.
	Path string `json:"path"`
	// Fenced says that only the fenced blocks of the comment count.
	Fenced bool `json:"fenced,omitempty"`
}

func pointTo(link githubapi.Link) pointer {
	var path string
	switch link.Kind {
	case githubapi.RunLink:
		if path = fmt.Sprintf("actions/runs/%d", link.ID); link.Attempt > 0 {
			path += fmt.Sprintf("/attempts/%d", link.Attempt)
		}
	case githubapi.JobLink:
		path = fmt.Sprintf("runs/%d", link.ID)
	case githubapi.ThreadLink:
		path = fmt.Sprintf("issues/%d", link.Thread)
	case githubapi.CommentLink:
		path = fmt.Sprintf("issues/%d#issuecomment-%d", link.Thread, link.ID)
	case githubapi.ReviewLink:
		path = fmt.Sprintf("pull/%d#pullrequestreview-%d", link.Thread, link.ID)
	case githubapi.ReviewCommentLink:
		path = fmt.Sprintf("pull/%d#discussion_r%d", link.Thread, link.ID)
	}
	return pointer{Path: path}
}

// askedHistory is history that a command chose, which lasts as any other listing does.
var askedHistory = pointer{Path: "commits"}

func (p pointer) isHistory() bool { return p == pointer{} || p == askedHistory }

// link returns what the pointer names, but for the repository. Its Kind is zero if that is nothing.
func (p pointer) link() githubapi.Link {
	var anyServer githubapi.Config
	link, _ := anyServer.ParseLink(anyServer.Server() + "/owner/name/" + p.Path)
	return link
}

// check accepts only what the bot itself would have written.
func (p pointer) check() error {
	link := p.link()
	if !p.isHistory() && pointTo(link).Path != p.Path || p.Fenced && link.Kind != githubapi.CommentLink {
		return errors.New("its listing is not a run, a job, an issue or a comment of this repository")
	}
	return nil
}
