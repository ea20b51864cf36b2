package listing

import (
	"bytes"
	"regexp"
	"strings"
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
// and judged against its neighbours, like any other. It returns nil if there is no such hash.
func unmask(text []byte) ([]byte, *maskedHash) {
	if len(text) > maxLine || !bytes.Contains(text, []byte(mask)) {
		return text, nil
	}
	for _, at := range maskedWord.FindAllIndex(text, -1) {
		word := string(text[at[0] : at[0]+count(text[at[0]:], func(c byte) bool { return isHex(c) || c == '*' })])
		visible := strings.ReplaceAll(word, "*", "")
		isEmphasis := strings.HasPrefix(word, mask) && strings.HasSuffix(word, mask)
		isPartOfWord := at[0] > 0 && (isLetter(text[at[0]-1]) || text[at[0]-1] == '#')
		if len(visible) < 2 || len(visible) >= fullHash || isEmphasis || isPartOfWord {
			continue
		}
		length := max(shortHash, len(visible)+1)
		if length > fullHash/2 {
			length = fullHash
		}
		hash := &maskedHash{printed: word, placeholder: strings.Repeat("1f", fullHash)[:length]}
		return bytes.Join([][]byte{text[:at[0]], text[at[0]+len(word):]}, []byte(hash.placeholder)), hash
	}
	return text, nil
}

// restore undoes unmask in a candidate that was parsed from the line.
func (m *maskedHash) restore(c *candidate) {
	c.Subject = strings.Replace(c.Subject, m.placeholder, m.printed, 1)
	if c.Hash == m.placeholder {
		c.masked = m
	}
}

// resolveMasked gives each entry with a masked hash the digits before the mask if they are
// enough for a short hash, or else only its PR. An entry with neither is left out.
func (f *findings) resolveMasked(chosen []candidate) []candidate {
	const advice = "a longer secret would not be found in hashes"
	kept := chosen[:0]
	for _, c := range chosen {
		if c.masked == nil {
			kept = append(kept, c)
			continue
		}
		c.Hash, _, _ = strings.Cut(strings.ToLower(c.masked.printed), mask)
		if len(c.Hash) < shortHash {
			c.Hash = ""
		}
		if c.Hash == "" && c.PR == 0 {
			f.warnf("line %d: the runner masked part of the hash %s, so the line gets no verdict; %s", c.Line, c.masked.printed, advice)
			continue
		}
		f.warnf("line %d: the runner masked part of the hash %s, so %s stands for it; %s", c.Line, c.masked.printed, c.name(), advice)
		kept = append(kept, c)
	}
	return kept
}
