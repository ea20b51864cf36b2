package format

import (
	"bytes"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"
)

// An Object is a JSON object whose values are decoded on demand. Its methods, and those of Value,
// return an empty result for a value that is absent or has another type. A nil Object is empty.
type Object map[string]Value

// Has reports whether the object has the key, even with the value null.
func (o Object) Has(key string) bool { return o[key] != nil }

// Keys returns the keys in sorted order.
func (o Object) Keys() []string { return slices.Sorted(maps.Keys(o)) }

// Pairs lists the object as "a=1 b=2", in sorted order.
func (o Object) Pairs() string {
	var pairs []string
	for _, key := range o.Keys() {
		pairs = append(pairs, key+"="+o[key].Text())
	}
	return strings.Join(pairs, " ")
}

// A Value is the text of a JSON value. Unlike json.RawMessage it is not a copy, so it is valid only
// as long as the document's text is.
type Value []byte

// UnmarshalJSON keeps a reference to text.
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = text
	return nil
}

// IsNull reports whether the value is null or absent.
func (v Value) IsNull() bool { return len(v) == 0 || string(v) == "null" }

// Verbatim returns a string's content, or a number or boolean as it is written. It returns "" for
// null, an object or an array.
func (v Value) Verbatim() string {
	if v.IsNull() || v[0] == '{' || v[0] == '[' {
		return ""
	}
	var s string
	if v[0] == '"' && json.Unmarshal(v, &s) == nil {
		return s
	}
	return string(v)
}

// Text is Verbatim without surrounding space.
func (v Value) Text() string { return strings.TrimSpace(v.Verbatim()) }

// Float returns a number, quoted or not, and NaN for anything else.
func (v Value) Float() float64 { return Float(strings.Trim(string(v), `"`)) }

// Int returns a count, quoted or not.
func (v Value) Int() int { return Int(strings.Trim(string(v), `"`)) }

// Floats returns the elements of an array, with NaN for each that is not a number.
func (v Value) Floats() []float64 {
	var elements []lenientFloat
	if json.Unmarshal(v, &elements) != nil {
		return nil
	}
	values := make([]float64, len(elements))
	for i, element := range elements {
		values[i] = float64(element)
	}
	return values
}

type lenientFloat float64

func (f *lenientFloat) UnmarshalJSON(text []byte) error {
	*f = lenientFloat(Value(text).Float())
	return nil
}

// Object decodes the value as an object, and returns nil if it is something else.
func (v Value) Object() Object {
	var o Object
	if json.Unmarshal(v, &o) != nil {
		return nil
	}
	return o
}

// Array returns the elements of an array.
func (v Value) Array() []Value {
	var elements []Value
	if json.Unmarshal(v, &elements) != nil {
		return nil
	}
	return elements
}

// Objects yields the elements of an array, with nil for each that is not an object. It decodes one
// at a time, because an Object takes many times the memory of its text.
func (v Value) Objects() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		elements := json.NewDecoder(bytes.NewReader(v))
		start, _ := elements.Token()
		if start != json.Delim('[') {
			return
		}
		for elements.More() {
			var text json.RawMessage // a copy, because the decoder reuses its buffer
			if elements.Decode(&text) != nil || !yield(Value(text).Object()) {
				return
			}
		}
	}
}

// First returns the first element of an array of objects.
func (v Value) First() Object {
	for o := range v.Objects() {
		return o
	}
	return nil
}
