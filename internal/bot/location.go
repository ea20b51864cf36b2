package bot

import (
	"errors"
	"fmt"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/weblink"
)

// location says where in the repository a listing is. The zero value means that there was no
// listing, so history was used.
type location struct {
	// Path is relative to the repository's web address, so it survives a rename and cannot name
	// another repository.
	Path string `json:"path"`
	// Fenced says that only the fenced blocks of the comment count.
	Fenced bool `json:"fenced,omitempty"`
}

func locationOf(link weblink.Link) location {
	var path string
	switch link.Kind {
	case weblink.Run:
		path = fmt.Sprintf("actions/runs/%d", link.ID)
		if link.Attempt > 0 {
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
	return location{Path: path}
}

// askedHistory records that `/perfprune history` was used. Unlike with the zero location, later
// commands then keep to history, even if the thread has a listing.
var askedHistory = location{Path: "commits"}

func (p location) isHistory() bool { return p == location{} || p == askedHistory }

// link parses Path. The result's Repository is a placeholder, and its Kind is zero if Path is no link.
func (p location) link() weblink.Link {
	var anyServer githubapi.Config
	link, _ := weblink.Parse(anyServer, anyServer.Server()+"/owner/name/"+p.Path)
	return link
}

// check validates a location from a stored state, which someone may have edited. It accepts only
// what the bot itself would have written.
func (p location) check() error {
	link := p.link()
	if !p.isHistory() && locationOf(link).Path != p.Path || p.Fenced && link.Kind != weblink.Comment {
		return errors.New("its listing is not a run, a job, an issue or a comment of this repository")
	}
	return nil
}
