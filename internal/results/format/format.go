// Package format is what the reader of one result format is written against: the Format that it
// registers, the Output that it fills, and helpers for JSON, numbers and directions. It may import
// the layers below results, but no reader.
package format

import (
	"io"
	"io/fs"
	"regexp"
)

// Format describes how to read one tool's results. Set the fields for the forms that the tool writes.
// Package results does the decoding, unwraps log lines and applies the limits for every format.
type Format struct {
	// Title names the tool in the message for a file of unknown format.
	Title string

	// NewLineReader starts a reader of the tool's printed output.
	NewLineReader func(*Output) LineReader
	// Landmarks match lines that only this tool prints, and are used to detect log prefixes: text in
	// front of a match is treated as a prefix, and is removed from every later line that has it.
	// Each pattern must start with 4 or more literal bytes, and have no ^.
	Landmarks []*regexp.Regexp
	// KeepPrefixes passes lines to the reader with their log prefixes.
	KeepPrefixes bool

	// NewObjectReader starts a reader of the tool's JSON.
	NewObjectReader func(*Output) ObjectReader
	// JSONKeys are keys, or ends of keys, with their quotes. Text is parsed as JSON results only if
	// a key of some format occurs near its start, so choose keys that a list of commits does not have.
	JSONKeys []string

	// ReadTable reads a file that is one table. It decides from head, the start of text, and
	// reports false without touching text if the file is something else.
	ReadTable func(out *Output, head []byte, text io.Reader) (bool, error)

	// ReadFolder reads a folder that the tool manages. For any other folder it returns nil
	// quickly, without calling Output.Claim.
	ReadFolder func(*Output, Folder) error
}

// A LineReader picks one tool's output out of a log.
type LineReader interface {
	// Line is called with every line, trimmed and without timestamps, colour or prefixes.
	Line(text string)
	// Finish is called after the last line.
	Finish()
}

// An ObjectReader picks one tool's objects out of a JSON document, an array or JSON Lines.
type ObjectReader interface {
	// Object reads o if it belongs to this format, and reports whether it does. An error rejects the
	// whole file. The memory of o is reused after the call.
	Object(o Object) (bool, error)
	// Finish is called after the last object.
	Finish()
}

// EachObject returns a NewObjectReader for a format whose objects can be read independently.
func EachObject(read func(*Output, Object) bool) func(*Output) ObjectReader {
	return func(out *Output) ObjectReader { return statelessReader{out, read} }
}

type statelessReader struct {
	out  *Output
	read func(*Output, Object) bool
}

func (r statelessReader) Object(o Object) (bool, error) { return r.read(r.out, o), nil }
func (statelessReader) Finish()                         {}

// Folder is a folder of results.
type Folder struct {
	fs.FS
	// ReadObject reads a file that holds one JSON object, within the limits for a result file. It
	// returns nil if the file does not exist, and nil with a warning if it is damaged.
	ReadObject func(path string) (Object, error)
}

// Patterns compiles regular expressions, for Format.Landmarks.
func Patterns(expressions ...string) []*regexp.Regexp {
	patterns := make([]*regexp.Regexp, len(expressions))
	for i, expression := range expressions {
		patterns[i] = regexp.MustCompile(expression)
	}
	return patterns
}
