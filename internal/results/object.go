package results

import (
	"bytes"
	"encoding/json"
	"iter"
	"math"
	"strconv"
	"strings"
)

// An object is a JSON object whose values are yet to be decoded.
type object map[string]excerpt

// An excerpt is a JSON value that, unlike json.RawMessage, is no copy of the text that it lies in.
// It is valid for as long as that text is.
type excerpt []byte

func (e *excerpt) UnmarshalJSON(text []byte) error {
	*e = text
	return nil
}

// number reads a number, quoted or not, and gives NaN for anything else.
func (e excerpt) number() float64 { return parseFloat(strings.Trim(string(e), `"`)) }

func (o object) has(key string) bool { return o[key] != nil }

func (o object) text(key string) string { return strings.TrimSpace(o.verbatim(key)) }

// verbatim returns a string, number or boolean as written, and "" for anything else.
func (o object) verbatim(key string) string {
	raw := o[key]
	var s string
	if json.Unmarshal(raw, &s) == nil || len(raw) == 0 || raw[0] == '{' || raw[0] == '[' {
		return s
	}
	return string(raw)
}

// number returns NaN for a value that is absent or no number.
func (o object) number(key string) float64 { return o[key].number() }

// count returns 0 for a value that is absent or no count.
func (o object) count(key string) int {
	if n := o.number(key); n >= 0 && n <= math.MaxInt32 {
		return int(n)
	}
	return 0
}

// numbers returns the elements of an array, with NaN for each that is no number.
func (o object) numbers(key string) []float64 {
	var elements []number
	if json.Unmarshal(o[key], &elements) != nil {
		return nil
	}
	return floats(elements)
}

// A number is a JSON number, quoted or not. Any other value becomes NaN.
type number float64

func (n *number) UnmarshalJSON(raw []byte) error {
	*n = number(excerpt(raw).number())
	return nil
}

func floats(numbers []number) []float64 {
	values := make([]float64, len(numbers))
	for i, n := range numbers {
		values[i] = float64(n)
	}
	return values
}

// child returns nil unless the value is an object.
func (o object) child(key string) object {
	var child object
	if json.Unmarshal(o[key], &child) != nil {
		return nil
	}
	return child
}

// children yields the elements of an array, with nil for each that is no object. It decodes one
// at a time, as an object takes many times the memory of its text.
func (o object) children(key string) iter.Seq[object] {
	return func(yield func(object) bool) {
		elements := json.NewDecoder(bytes.NewReader(o[key]))
		if start, _ := elements.Token(); start != json.Delim('[') {
			return
		}
		for elements.More() {
			var text json.RawMessage // a copy, as the decoder uses its buffer again
			var child object
			if elements.Decode(&text) != nil {
				return
			}
			_ = json.Unmarshal(text, &child) // the text is valid JSON, so only the type can be wrong
			if !yield(child) {
				return
			}
		}
	}
}

func parseFloat(s string) float64 {
	v, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return math.NaN()
	}
	return v
}
