package logs

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/entry"
)

// A runner replaces every occurrence of a secret with "***". A short secret, such as "1" or
// "abc", also hides parts of hashes.
const mask = "***"

var maskedWord = regexp.MustCompile(`(?:\b[0-9a-fA-F]+)?(?:\*\*\*[0-9a-fA-F]*)+(?:\W|$)`)

// maskedHash is a hash of which the runner has hidden a part.
type maskedHash struct {
	printed     string // as in the log, such as "3f2a***c1"
	placeholder string // a whole hash that takes its place while the line is parsed
}

// unmask replaces the first masked hash in text with a placeholder, so that the line is parsed,
// and compared with its neighbours, like any other. If there is no such hash, it returns text and
// nil.
func unmask(text []byte) ([]byte, *maskedHash) {
	if len(text) > entry.MaxText || !bytes.Contains(text, []byte(mask)) {
		return text, nil
	}
	for _, at := range maskedWord.FindAllIndex(text, -1) {
		word := string(text[at[0] : at[0]+ascii.Count(text[at[0]:], func(c byte) bool { return ascii.IsHex(c) || c == '*' })])
		visible := strings.ReplaceAll(word, "*", "")
		isEmphasis := strings.HasPrefix(word, mask) && strings.HasSuffix(word, mask)
		isPartOfWord := at[0] > 0 && (ascii.IsLetter(text[at[0]-1]) || text[at[0]-1] == '#')
		if len(visible) < 2 || len(visible) >= entry.FullHash || isEmphasis || isPartOfWord {
			continue
		}
		length := max(entry.ShortHash, len(visible)+1)
		if length > entry.FullHash/2 {
			length = entry.FullHash
		}
		hash := &maskedHash{printed: word, placeholder: strings.Repeat("1f", entry.FullHash)[:length]}
		return bytes.Join([][]byte{text[:at[0]], text[at[0]+len(word):]}, []byte(hash.placeholder)), hash
	}
	return text, nil
}

// restore puts the masked text back into the subject of a candidate that was parsed after unmask.
// If the candidate's hash is the placeholder, it sets c.Masked.
func (m *maskedHash) restore(c *candidate.Candidate) {
	c.Subject = strings.Replace(c.Subject, m.placeholder, m.printed, 1)
	if c.Hash == m.placeholder {
		c.Masked = m.printed
	}
}
