package oneline

import (
	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/note"
)

// RollTitle parses a line in the log of a dependency roll, which is an automated update that lists
// the dependency's new commits as "2024-03-05 ann@example.com Title (owner/name#12)". It returns
// the text after the email address, or false for any other line. It allocates nothing.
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

// parseRoll returns candidates for the PRs or links at the end of a title in a dependency roll's
// log. It ignores plain hashes, which belong to other rolls.
func parseRoll(title string) (found []candidate.Candidate) {
	n := note.Parse(title, nil)
	for _, e := range n.Entries {
		if (!n.Weak || e.Repo != "") && !n.PlainHash {
			found = append(found, candidate.Candidate{Entry: e, Form: candidate.Linked})
		}
	}
	return found
}
