package textio

import (
	"bytes"
	"strconv"
	"time"
)

// Unwrap returns what a program printed on one line of a CI log, and the runner's timestamp or the
// zero time. The result may share memory with line, which is unchanged.
//
// It removes byte order marks, terminal escapes, a final CR, and the prefixes of GitHub Actions,
// gh run view --log, Jenkins, GitLab, Buildkite and Azure. It replaces a no-break space, as in
// text copied from a page, with a space. It keeps indentation. It also keeps a date that git could
// have printed: a runner's has a fraction of a second, or is in brackets and ends in Z.
func Unwrap(line []byte) (text []byte, printed time.Time) {
	text, stamp := unwrap(line)
	if stamp == nil {
		return text, buildkiteTime(line)
	}
	printed, err := time.Parse(time.RFC3339Nano, string(stamp))
	if err != nil {
		return text, time.Time{}
	}
	return text, printed.UTC()
}

// Unwrapped is Unwrap for a caller that needs no time, and is quicker.
func Unwrapped(line []byte) []byte {
	text, _ := unwrap(line)
	return text
}

const noBreakSpace = "\u00a0"

// unwrap removes what a CI system adds to a line, such as colour codes and prefixes. It returns the
// text, and the timestamp or nil.
func unwrap(line []byte) (text, stamp []byte) {
	for len(line) > 0 && (line[len(line)-1] == '\r' || line[len(line)-1] == 0) {
		line = line[:len(line)-1]
	}
	line = trimByteOrderMarks(stripVisibleColour(stripEscapes(line)))
	if bytes.IndexByte(line, noBreakSpace[0]) >= 0 {
		line = bytes.ReplaceAll(line, []byte(noBreakSpace), []byte(" "))
	}
	text, stamp = cutStamp(line)
	if stamp == nil {
		text, stamp = cutJobAndStep(line)
	}
	if stamp == nil {
		text = cutTimeOfDay(line)
	}
	return cutGitLabSection(trimByteOrderMarks(text)), stamp
}

func trimByteOrderMarks(s []byte) []byte {
	for len(s) >= len(byteOrderMark) && string(s[:len(byteOrderMark)]) == byteOrderMark {
		s = s[len(byteOrderMark):]
	}
	return s
}

// cutStamp removes a CI runner's RFC 3339 timestamp, bare or in brackets, from the start of line.
// If there is none, it returns line and nil.
func cutStamp(line []byte) (text, stamp []byte) {
	const seconds = "0000-00-00T00:00:00"
	s, bracketed := cutByte(line, '[')
	if len(s) <= len(seconds) || s[4] != '-' || s[7] != '-' || s[10] != 'T' || s[13] != ':' || s[16] != ':' || !isDigit(s[0]) {
		return line, nil
	}
	end, fraction := len(seconds), []byte(nil)
	if s[end] == '.' && end+1 < len(s) && isDigit(s[end+1]) {
		for end++; end < len(s) && isDigit(s[end]); {
			end++
		}
		fraction = s[len(seconds)+1 : end]
	}
	precise := len(fraction) > 3 || len(bytes.Trim(fraction, "0")) > 0 // JavaScript adds ".000" to any date
	switch zone := s[end:]; {
	case len(zone) > 0 && zone[0] == 'Z' && (precise || bracketed):
		end++
	case precise && (hasPattern(zone, "+00:00") || hasPattern(zone, "-00:00")):
		end += len("+00:00")
	default:
		return line, nil
	}
	text, closed := cutByte(s[end:], ']')
	if closed != bracketed || len(text) > 0 && text[0] != ' ' {
		return line, nil
	}
	return cutGitLabStream(text[min(1, len(text)):]), s[:end]
}

func cutByte(s []byte, c byte) (rest []byte, found bool) {
	if len(s) > 0 && s[0] == c {
		return s[1:], true
	}
	return s, false
}

// cutJobAndStep removes the prefix JOB<tab>STEP<tab>TIMESTAMP of gh run view --log. If there is
// none, stamp is nil.
func cutJobAndStep(line []byte) (text, stamp []byte) {
	for range 2 {
		tab := bytes.IndexByte(line, '\t')
		if tab < 0 {
			return nil, nil
		}
		line = line[tab+1:]
	}
	return cutStamp(trimByteOrderMarks(line))
}

// cutTimeOfDay removes a leading time such as "06:07:08 ", which is Jenkins's default timestamp.
func cutTimeOfDay(line []byte) []byte {
	for _, pattern := range [...]string{"00:00:00 ", "00:00:00.000 ", "[00:00:00] "} {
		if hasPattern(line, pattern) {
			return line[len(pattern):]
		}
	}
	return line
}

// cutGitLabStream removes the marker that GitLab puts after a timestamp, such as "00O " or "01E+":
// a stream number, O or E for stdout or stderr, and a continuation flag.
func cutGitLabStream(text []byte) []byte {
	if len(text) > 2 && (text[2] == 'O' || text[2] == 'E') && hasPattern(text, "00") {
		if len(text) == 3 || text[3] == ' ' || text[3] == '+' {
			return text[min(4, len(text)):]
		}
	}
	return text
}

func cutGitLabSection(text []byte) []byte {
	for len(text) > 0 && text[0] == 's' && (hasPattern(text, "section_start:0") || hasPattern(text, "section_end:0")) {
		_, text, _ = bytes.Cut(text, []byte("\r"))
	}
	return text
}

// buildkiteTime returns the timestamp that Buildkite hides in an escape sequence, or the zero time.
func buildkiteTime(line []byte) time.Time {
	_, after, found := bytes.Cut(line, []byte("\x1b_bk;t="))
	if !found {
		return time.Time{}
	}
	digits, _, _ := bytes.Cut(after, []byte{bell})
	millis, err := strconv.ParseInt(string(digits), 10, 64)
	if err != nil || millis <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}

// hasPattern reports whether s starts with pattern, in which 0 stands for any digit.
func hasPattern(s []byte, pattern string) bool {
	if len(s) < len(pattern) {
		return false
	}
	for i := range len(pattern) {
		if s[i] != pattern[i] && (pattern[i] != '0' || !isDigit(s[i])) {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return c-'0' <= 9 }
