package oneline

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/entry"
)

// layerStates are what docker, compose and buildkit print after the ID of a layer.
var layerStates = []string{
	"Already exists", "Download complete", "Downloading", "Extracting", "Layer already exists",
	"Mounted from ", "Preparing", "Pull complete", "Pulling fs layer", "Pushed", "Pushing",
	"Retrying in ", "Verifying Checksum", "Waiting", "Loading layer", "Unavailable",
}

var (
	submoduleStatus = regexp.MustCompile(`^\S+ \((?:heads/|remotes/|tags/|v?\d|[0-9a-f]{7}|[\w.-]+-\d)\S*\)$`)
	blameLine       = regexp.MustCompile(`^(?:\S+ +)?\(.* \d{4}-\d\d-\d\d \d\d:\d\d:\d\d [+-]\d{4} +\d+\)`)
	dumpedBytes     = regexp.MustCompile(`^:?\s+(?:[0-9a-fA-F]{2,16} +){4}|^ <[\w.@]+>:$`)
)

// isToolOutput reports whether a line that starts with hash, and goes on with rest, is known output
// of something other than git log, such as docker, sha1sum, git blame or a hex dump.
func isToolOutput(hash, rest string) bool {
	text := strings.TrimLeft(rest, ": \t")
	word, _, hasSpace := strings.Cut(text, " ")
	switch {
	case text == "" || entry.EndsInPR(text):
		return false
	case len(hash) == 12 && isDockerOutput(rest, text):
		return true
	case len(hash) >= 32 && (strings.HasPrefix(rest, "  ") || strings.HasPrefix(rest, " *")) && isFileName(text):
		return true // sha1sum, md5sum
	case !hasSpace && (strings.HasPrefix(text, "refs/") || text == "HEAD"):
		return true // git ls-remote, git show-ref
	case slices.Contains(logLevels, strings.Trim(word, "[]")):
		return true // a request's id
	case len(hash) == entry.FullHash:
		return strings.HasPrefix(rest, "\t\t") || strings.HasPrefix(rest, "\tnot-for-merge") || // FETCH_HEAD
			strings.HasSuffix(text, ")") && submoduleStatus.MatchString(text)
	}
	return strings.Contains(text, ":") && blameLine.MatchString(text) ||
		len(hash)%8 == 0 && dumpedBytes.MatchString(rest)
}

var logLevels = []string{"TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL"}

func isDockerOutput(rest, text string) bool {
	isState := func(state string) bool {
		after, ok := strings.CutPrefix(text, state)
		after = strings.TrimSpace(after)
		return ok && (rest[0] == ':' || after == "" || after[0] == '[' || ascii.IsDigit(after[0]))
	}
	isTable := strings.HasPrefix(rest, "   ") && strings.Contains(text, "   ") // docker ps, docker history
	return isTable || slices.ContainsFunc(layerStates, isState)
}

func isFileName(text string) bool {
	first, _, hasSpace := strings.Cut(text, " ")
	return !hasSpace || strings.HasPrefix(first, "./") || strings.HasPrefix(first, "/")
}

// IsNumberedOutput reports whether text, which followed "#N" on its line, shows that the line is a
// buildkit step or a stack frame, and not a PR.
func IsNumberedOutput(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	return slices.Contains([]string{"DONE", "CACHED", "ERROR:", "CANCELED", "[internal]", "[auth]", "..."}, word) ||
		strings.HasPrefix(word, "0x") || strings.HasPrefix(word, "sha256:") ||
		strings.Count(word, ".") == 1 && strings.Trim(word, "0123456789") == "." && len(word) > 2
}

// Words that follow a count, and words that go on with a sentence. Few titles start with one.
var (
	units = strings.Fields(`b kb mb gb kib mib gib bytes bits ns us µs ms s seconds files lines items rows
		records objects packets blocks tokens requests iterations ops samples entries total cycles instructions`)
	sentenceWords = strings.Fields(`is isn't was wasn't has had does doesn't did didn't seems seemed looks appears
		broke breaks caused causes introduced might may could should would will and but or which also`)
	hexWords = regexp.MustCompile(`(?i)^(?:dead|beef|cafe|babe|face|feed|fade|deaf|bad|c0de|f00d|c0ffee|` +
		`facade|decade|acceded|defaced|effaced|ffff)+$`)
)

// hashConfidence says how likely it is that hash, followed by title, is a commit's hash, and not a
// word or number that happens to be hexadecimal.
func hashConfidence(hash, title string) candidate.Confidence {
	const md5 = 32
	word, _, _ := strings.Cut(title, " ")
	isNumber := ascii.Count(hash, ascii.IsDigit) == len(hash)
	switch {
	case entry.EndsInPR(title):
		return candidate.Sure
	case slices.Contains(sentenceWords, word):
		return candidate.Unlikely
	case len(hash) == entry.FullHash && strings.Trim(hash, "0") != "":
		return candidate.Sure
	case entry.IsMixed(hash) && len(hash) != md5 && !isRound(hash):
		return candidate.Sure
	case isNumber && slices.Contains(units, strings.ToLower(strings.TrimRight(word, ",."))):
		return candidate.Unlikely
	case isNumber && word != "" && ascii.Count(word, ascii.IsDigit) == len(word): // a row of figures
		return candidate.Unlikely
	case title != "" && !strings.ContainsFunc(title, func(r rune) bool { return r > '@' }):
		return candidate.Unlikely
	case entry.LooksLikeTitle(title):
		return candidate.Possible
	case isNumber && (isRound(hash) || isCompactDate(hash)), !isNumber && hexWords.MatchString(hash):
		return candidate.Unlikely
	}
	return candidate.Possible
}

// isRound reports whether hash looks like 1000000 or an offset such as 00000a10.
func isRound(hash string) bool {
	return strings.HasSuffix(hash, "0000") || strings.HasPrefix(hash, "0000")
}

func isCompactDate(s string) bool {
	_, err := time.Parse("20060102", s)
	return err == nil && strings.HasPrefix(s, "20")
}
