package oneline

import (
	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/note"
)

// RollTitle returns the title on a line of a dependency roll's log, which has the form
// "2024-03-05 ann@example.com Title (owner/name#12)". It allocates nothing.
func RollTitle[T string | []byte](text T) (title T, ok bool) {
	const date = len("2024-03-05 ")
	if len(text) <= date || text[4] != '-' || text[7] != '-' || text[date-1] != ' ' || ascii.Count(text, ascii.IsDigit) != 4 {
		return title, false
	}
	end := date + ascii.Count(text[date:], func(c byte) bool { return c != ' ' })
	at := ascii.Count(text[date:end], func(c byte) bool { return c != '@' })
	if at == 0 || date+at == end || end == len(text) {
		return title, false
	}
	return text[end+1:], true
}

// parseRoll returns the PR at the end of a title in a roll's log. Hashes in the title are those
// of other rolls.
func parseRoll(title string) (found []candidate.Candidate) {
	n := note.Parse(title, nil)
	for _, e := range n.Entries {
		if (!n.Weak || e.Repo != "") && !n.PlainHash {
			found = append(found, candidate.Candidate{Entry: e, Form: candidate.Linked})
		}
	}
	return found
}
