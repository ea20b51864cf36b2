package bot

import (
	"errors"
	"fmt"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/weblink"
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

func pointTo(link weblink.Link) pointer {
	var path string
	switch link.Kind {
	case weblink.Run:
		if path = fmt.Sprintf("actions/runs/%d", link.ID); link.Attempt > 0 {
			path += fmt.Sprintf("/attempts/%d", link.Attempt)
		}
	case weblink.Job:
		path = fmt.Sprintf("runs/%d", link.ID)
	case weblink.Thread:
		path = fmt.Sprintf("issues/%d", link.Thread)
	case weblink.Comment:
		path = fmt.Sprintf("issues/%d#issuecomment-%d", link.Thread, link.ID)
	case weblink.Review:
		path = fmt.Sprintf("pull/%d#pullrequestreview-%d", link.Thread, link.ID)
	case weblink.ReviewComment:
		path = fmt.Sprintf("pull/%d#discussion_r%d", link.Thread, link.ID)
	}
	return pointer{Path: path}
}

// askedHistory is history that a command chose, which lasts as any other listing does.
var askedHistory = pointer{Path: "commits"}

func (p pointer) isHistory() bool { return p == pointer{} || p == askedHistory }

// link returns what the pointer names, but for the repository. Its Kind is zero if that is nothing.
func (p pointer) link() weblink.Link {
	var anyServer githubapi.Config
	link, _ := weblink.Parse(anyServer, anyServer.Server()+"/owner/name/"+p.Path)
	return link
}

// check accepts only what the bot itself would have written.
func (p pointer) check() error {
	link := p.link()
	if !p.isHistory() && pointTo(link).Path != p.Path || p.Fenced && link.Kind != weblink.Comment {
		return errors.New("its listing is not a run, a job, an issue or a comment of this repository")
	}
	return nil
}
