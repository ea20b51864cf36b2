package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/githubapi/weblink"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/usage"
)

const nameAListing = "give the URL of a run or job, put the listing in a fenced block, or use `/perfprune history`"

// chosenListing is the listing that a command will prune.
type chosenListing struct {
	location
	text string // if it has been read already
	// guessed marks a log that the thread's text links to, perhaps for another purpose.
	guessed bool
}

// listingInComment returns the listing that the command's own comment names or contains, and whether
// there is one. A fenced block with no commits, or a URL outside this repository, is a usage error.
func (t *task) listingInComment(ctx context.Context, c command) (_ chosenListing, found bool, err error) {
	switch {
	case c.verb == historyVerb:
		return chosenListing{location: askedHistory}, true, nil
	case c.argument != "":
		s, err := t.listingAt(c.argument)
		return s, true, err
	}
	if text := t.fencedListing(ctx, t.comment); text != "" {
		here := locationOf(weblink.Link{Kind: weblink.Comment, Thread: t.Thread, ID: t.Comment})
		return chosenListing{location: location{here.Path, true}, text: text}, true, nil
	}
	if addresses := t.listingAddresses(t.comment.remarks()); len(addresses) > 0 {
		s, err := t.listingAt(addresses[0])
		return s, true, err
	}
	if slices.ContainsFunc(t.comment.blocks, func(b block) bool { return !b.quoted }) {
		return chosenListing{}, true, noEntries("the fenced block")
	}
	return chosenListing{}, false, nil
}

func noEntries(where string) error {
	return usage.Errorf("%w in %s; a listing has a hash or a PR number on each line, as `git log --oneline` prints", listing.ErrNoEntries, where)
}

// listingAt returns the listing at a URL, without reading it. A URL outside this repository is a usage
// error.
func (t *task) listingAt(address string) (chosenListing, error) {
	link, err := weblink.Parse(t.env.GitHub, address)
	if err != nil || !strings.EqualFold(link.Repository, t.Repository) {
		return chosenListing{}, usage.Errorf("the URL must be that of a run, job, issue, pull request or comment of %s; "+
			"any other listing can go in a fenced block", t.Repository)
	}
	return chosenListing{location: locationOf(link)}, nil
}

var addressInText = regexp.MustCompile(`https?://[^\s<>()\[\]"'|*` + "`" + `]*[\w/]`)

// listingAddresses returns the addresses in prose that are meant as a listing: those of logs,
// and those of issues and comments that have a line to themselves.
func (t *task) listingAddresses(prose string) (addresses []string) {
	for line := range strings.Lines(prose) {
		for _, address := range addressInText.FindAllString(line, -1) {
			link, err := weblink.Parse(t.env.GitHub, address)
			if err == nil && (link.IsLog() || address == strings.TrimSpace(line)) {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}

// fencedListing returns the text of all fenced blocks that list commits, or "" if none does.
func (t *task) fencedListing(ctx context.Context, d *document) string {
	var joined strings.Builder
	for _, b := range d.blocks {
		if t.listsCommits(ctx, b.text) {
			joined.WriteString(b.text)
		}
	}
	return joined.String()
}

// listsCommits reports whether text is a listing. A malformed one counts, so that its error is reported.
func (t *task) listsCommits(ctx context.Context, text string) bool {
	list, err := listing.Read(ctx, strings.NewReader(text), t.env.Clock())
	if err != nil {
		return !errors.Is(err, listing.ErrNoEntries)
	}
	return len(list.Entries) > 0
}

// listingInThread reads the text of the issue or pull request. It returns that text if it lists
// commits, else the first log of this repository that it links to, else the zero value, which stands
// for history.
func (t *task) listingInThread(ctx context.Context) (chosenListing, error) {
	text, err := t.client.ThreadText(ctx, t.Thread)
	if err != nil {
		return chosenListing{}, err
	}
	if t.listsCommits(ctx, text) {
		return chosenListing{location: t.threadLocation(), text: text}, nil
	}
	for _, address := range t.listingAddresses(text) {
		if s, err := t.listingAt(address); err == nil && s.link().IsLog() {
			s.guessed = true
			return s, nil
		}
	}
	return chosenListing{}, nil
}

func (t *task) threadLocation() location {
	return locationOf(weblink.Link{Kind: weblink.Thread, Thread: t.Thread})
}

// open opens the chosen listing, downloading it if need be. It returns nil if the commits are to come
// from history.
func (t *task) open(ctx context.Context, s chosenListing) (input *ingest.Input, err error) {
	switch {
	case s.isHistory():
		return nil, nil
	case s.link().IsLog():
		input, err = t.env.Open(ctx, t.address(s.location))
	case s.text != "":
		input = ingest.TextInput(t.name(s.location), s.text)
	default:
		input, err = t.fetchText(ctx, s.location)
	}
	if usage.Is(err) {
		err = usage.Errorf("%s cannot be read, as it may be deleted, expired, unfinished or without commits; %s", t.name(s.location), nameAListing)
	}
	return input, err
}

// fetchText downloads the text of an issue, a pull request or a comment as a listing.
func (t *task) fetchText(ctx context.Context, p location) (*ingest.Input, error) {
	link := p.link()
	link.Repository = t.Repository
	body, err := weblink.Open(ctx, t.env.GitHub, link)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	text := string(content)
	if p.Fenced {
		text = t.fencedListing(ctx, parseDocument(text))
	}
	if strings.TrimSpace(text) == "" {
		return nil, noEntries(t.name(p))
	}
	return ingest.TextInput(t.name(p), text), nil
}

func (t *task) address(p location) string {
	return t.env.GitHub.Server() + "/" + t.Repository + "/" + p.Path
}

// name is what replies and reports call a listing.
func (t *task) name(p location) string {
	switch link := p.link(); {
	case p.isHistory():
		return "history"
	case p == t.threadLocation():
		return "this thread's text"
	case link.Kind == weblink.Run:
		return fmt.Sprintf("the log of run %d", link.ID)
	case link.Kind == weblink.Job:
		return fmt.Sprintf("the log of job %d", link.ID)
	case link.Kind == weblink.Thread:
		return fmt.Sprintf("the text of thread %d", link.Thread)
	default:
		return fmt.Sprintf("comment %d", link.ID)
	}
}
