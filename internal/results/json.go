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

// findJSON reports whether a file that starts with head should be read as JSON, and the offset at
// which the JSON starts, which in a data.js is after the assignment. JSON without a key of a known
// format does not count, unless it is nested too deep and must be rejected.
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

// isLogStartingWithJSON reports whether a file that starts with JSON should be read as a log. That
// is so if other text follows the JSON, unless reading head as JSON finds results and reading it as
// a log does not.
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
	// These are trial runs. Any error occurs again when the file is read in earnest.
	asJSON, asLog := format.NewOutput(""), &fileReader{out: format.NewOutput("")}
	_ = readJSON(asJSON, bytes.NewReader(head))
	_ = asLog.readLog(bytes.NewReader(head))
	return asLog.out.Claimed() || !asJSON.Claimed()
}

// nestsTooDeep reports whether head is JSON that is nested deeper than maxDepth.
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

// describeUnfinishedJSON takes the whole content of a file, and returns a phrase for messages if it
// is empty JSON, such as "[]", or JSON that is cut off. Otherwise it returns "".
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

// readJSON adds the results of a JSON file to out, and warns of objects in no known format.
func readJSON(out *format.Output, r io.Reader) error {
	unknown, err := readObjects(out, r)
	if unknown.count > 0 {
		out.Warnf("the JSON object on line %d is in no known format and is left out; objects like it: %d", unknown.firstLine, unknown.count)
	}
	return err
}

// unknownObjects counts the objects that no format took.
type unknownObjects struct{ count, firstLine int }

// readObjects adds the results in a JSON document, an array or JSON Lines to out. Each top-level
// object goes to the first format that accepts it, and those that none accepts are counted.
// Malformed or cut-off JSON is a usage error, except that a cut-off last line of JSON Lines only
// gets a warning.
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

// offer decodes the scanner's current object, and passes it to each reader until one accepts it. It
// reports whether one did.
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
