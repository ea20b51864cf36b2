package results

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/usage"
)

var jsonStart = regexp.MustCompile(`^(?:\s*//.*\n)*\s*(window\.BENCHMARK_DATA\s*=\s*)?(?:\[\s*(?://.*\s*)*)?\{`)

// hasResultKey reports whether text has one of the JSON keys of a registered format.
func hasResultKey(text string) bool {
	for _, known := range registry {
		for _, key := range known.JSONKeys {
			if strings.Contains(text, key+":") || strings.Contains(text, key+" :") {
				return true
			}
		}
	}
	return false
}

// findJSON returns the offset at which JSON results start.
func findJSON(head []byte) (offset int, ok bool) {
	m := jsonStart.FindSubmatchIndex(head)
	if m == nil {
		return 0, nestsTooDeep(head)
	}
	if assignmentEnd := m[3]; assignmentEnd > 0 {
		return assignmentEnd, true
	}
	if !hasResultKey(string(head)) {
		return 0, nestsTooDeep(head)
	}
	return 0, !isLogStartingWithJSON(head)
}

// isLogStartingWithJSON reports whether the JSON at the start of head is only the first part of a log. It is
// if other text follows, unless head gives results only when it is read as JSON.
func isLogStartingWithJSON(head []byte) bool {
	objects := objectScanner{in: bufio.NewReader(bytes.NewReader(head))}
	for !objects.skippedText {
		if objects.next() != nil {
			break
		}
	}
	if !objects.skippedText {
		return false
	}
	// Errors will show again in the real reading.
	asJSON, asLog := format.NewOutput(""), &fileReader{out: format.NewOutput("")}
	_ = readJSON(asJSON, bytes.NewReader(head))
	_ = asLog.readLog(bytes.NewReader(head))
	return asLog.out.Claimed() || !asJSON.Claimed()
}

// nestsTooDeep reports whether head is JSON past the depth limit, which is refused even if it shows no results.
func nestsTooDeep(head []byte) bool {
	decoder, depth := json.NewDecoder(bytes.NewReader(head)), 0
	for depth <= maxDepth {
		switch token, err := decoder.Token(); {
		case err != nil:
			return false
		case token == json.Delim('[') || token == json.Delim('{'):
			depth++
		case token == json.Delim(']') || token == json.Delim('}'):
			depth--
		}
	}
	return true
}

// describeUnfinishedJSON describes a whole file that is JSON and is empty or cut off. It returns "" for any other.
func describeUnfinishedJSON(content []byte) string {
	if len(bytes.Trim(content, "[]{} \t\r\n")) == 0 {
		return "the JSON is empty"
	}
	if !jsonStart.Match(content) {
		return ""
	}
	for values := json.NewDecoder(bytes.NewReader(content)); ; {
		err := values.Decode(new(format.Value))
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return errCutOff.Error()
		} else if err != nil {
			return ""
		}
	}
}

// readJSON reads a file that is all JSON.
func readJSON(out *format.Output, r io.Reader) error {
	unknown, err := readObjects(out, r)
	if unknown.count > 0 {
		out.Warnf("the JSON object on line %d is in no known format and is left out; objects like it: %d", unknown.firstLine, unknown.count)
	}
	return err
}

// unknownObjects counts the objects that no format took.
type unknownObjects struct{ count, firstLine int }

// readObjects offers each outermost object to the formats in turn, until one takes it.
func readObjects(out *format.Output, r io.Reader) (unknown unknownObjects, err error) {
	var readers []format.ObjectReader
	for _, known := range registry {
		if known.NewObjectReader != nil {
			readers = append(readers, known.NewObjectReader(out))
		}
	}
	objects := objectScanner{in: bufio.NewReader(r)}
	for count := 0; ; count++ {
		err := objects.next()
		cutOff := errors.Is(err, errCutOff)
		if cutOff && (count == 0 || objects.arrays > 0) {
			return unknown, usage.Errorf("line %d: %w; write the file again, or remove it to leave a gap", objects.lines+1, err)
		}
		if cutOff { // in JSON Lines, the earlier objects are whole
			out.Warnf("line %d is cut off and left out", objects.start)
		}
		if cutOff || errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return unknown, err
		}
		taken, err := offer(&objects, readers)
		if err != nil {
			return unknown, err
		}
		if !taken {
			unknown = unknownObjects{unknown.count + 1, cmp.Or(unknown.firstLine, objects.start)}
		}
	}
	for _, reader := range readers {
		reader.Finish()
	}
	return unknown, nil
}

// offer reports whether a reader took the scanner's current object.
func offer(objects *objectScanner, readers []format.ObjectReader) (bool, error) {
	o, err := objects.decode()
	if err != nil {
		return false, err
	}
	for _, reader := range readers {
		taken, err := reader.Object(o)
		if taken || err != nil {
			return taken, err
		}
	}
	return false, nil
}
