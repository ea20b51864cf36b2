package measure

import (
	"math"
	"strings"
)

// A quantity is a multiple of a base unit.
type quantity struct {
	base   string
	factor float64
}

// The base units that most dimensions are made of.
const (
	Seconds    = "s"
	Bytes      = "B"
	Operations = "op"
)

// quantities maps each spelling of a unit, in lower case and without a plural s, to its size.
var quantities = func() map[string]quantity {
	all := map[string]quantity{}
	for spellings, q := range map[string]quantity{
		"ps psec picosecond":                    {Seconds, 1e-12},
		"ns nsec nanosecond":                    {Seconds, 1e-9},
		"us µs μs usec µsec μsec microsecond":   {Seconds, 1e-6},
		"ms msec millisecond":                   {Seconds, 1e-3},
		"s sec second":                          {Seconds, 1},
		"min minute":                            {Seconds, 60},
		"h hr hour":                             {Seconds, 3600},
		"b byte":                                {Bytes, 1},
		"kb kbyte kilobyte":                     {Bytes, 1e3},
		"mb mbyte megabyte":                     {Bytes, 1e6},
		"gb gbyte gigabyte":                     {Bytes, 1e9},
		"tb tbyte terabyte":                     {Bytes, 1e12},
		"kib":                                   {Bytes, 1 << 10},
		"mib":                                   {Bytes, 1 << 20},
		"gib":                                   {Bytes, 1 << 30},
		"tib":                                   {Bytes, 1 << 40},
		"bit":                                   {Bytes, 1.0 / 8},
		"kbit":                                  {Bytes, 1e3 / 8},
		"mbit":                                  {Bytes, 1e6 / 8},
		"gbit":                                  {Bytes, 1e9 / 8},
		"op operation it iter iteration call 1": {Operations, 1},
		"kop":                                   {Operations, 1e3},
		"mop":                                   {Operations, 1e6},
		"tok token":                             {"token", 1},
		"req request":                           {"request", 1},
		"alloc allocation":                      {"alloc", 1},
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			all[spelling] = q
		}
	}
	return all
}()

var abbreviatedRates = map[string]string{
	"hz": "op/s", "rps": "req/s", "qps": "query/s", "fps": "frame/s", "tps": "t/s", "iops": "op/s",
	"bps": "bit/s", "kbps": "kbit/s", "mbps": "mbit/s", "gbps": "gbit/s",
}

var bitSpellings = map[string]string{"Kb": "kbit", "Mb": "mbit", "Gb": "gbit"}

// parseQuantity looks up one word of a unit, such as "ms" or "KiB". An unknown word is its own base,
// with a factor of 1.
func parseQuantity(word string) quantity {
	word = strings.Trim(word, " .")
	if bits, ok := bitSpellings[word]; ok {
		word = bits
	}
	word = strings.ToLower(word)
	if q, ok := quantities[word]; ok {
		return q
	}
	word = strings.TrimSuffix(word, "s")
	if q, ok := quantities[word]; ok {
		return q
	}
	return quantity{word, 1}
}

// A Dimension is one base unit per another. A plain unit counts as per operation, so ns and ns/op
// have the same dimension. A word that is not a known unit is its own base unit.
type Dimension struct{ Of, Per string }

// DimensionOf returns what a unit measures. Units convert if their dimensions are equal.
func DimensionOf(unit string) Dimension {
	d, _ := parseUnit(unit)
	return d
}

// parseUnit returns a unit's dimension, and the factor that converts it to base units. A unit with no
// denominator is per operation.
func parseUnit(unit string) (d Dimension, factor float64) {
	if rate, ok := abbreviatedRates[strings.ToLower(unit)]; ok {
		if strings.HasSuffix(unit, "Bps") {
			rate = strings.Replace(rate, "bit", "b", 1)
		}
		unit = rate
	}
	top, bottom, divided := strings.Cut(strings.Replace(unit, " per ", "/", 1), "/")
	if !divided {
		bottom = Operations
	} else if top == "" {
		top = Operations
	}
	of := parseQuantity(top)
	per := parseQuantity(bottom)
	return Dimension{of.base, per.base}, of.factor / per.factor
}

// IsUnit reports whether s is a percentage, a unit of time, size or allocations (alone or per
// something), or a rate per unit of time.
func IsUnit(s string) bool {
	d := DimensionOf(s)
	return s == "%" || d.Of == Seconds || d.Of == Bytes || d.Of == "alloc" || d.Per == Seconds
}

// Convert expresses value in another unit of the same dimension, however the two are spelled: ns/op
// and ms, KiB and MB, ops/min and iter/sec. It reports false if the dimensions differ or the
// converted value is not finite.
func Convert(value float64, from, to string) (float64, bool) {
	if from == to {
		return value, true
	}
	have, multiplier := parseUnit(from)
	want, divisor := parseUnit(to)
	if have != want {
		return 0, false
	}
	// Dividing by a whole ratio is exact where multiplying by its inverse is not.
	if multiplier < divisor {
		value /= roundIfNearlyWhole(divisor / multiplier)
	} else {
		value *= roundIfNearlyWhole(multiplier / divisor)
	}
	return value, !math.IsNaN(value) && !math.IsInf(value, 0)
}

// roundIfNearlyWhole removes the floating-point error from a ratio such as 1e-3/1e-9.
func roundIfNearlyWhole(ratio float64) float64 {
	if whole := math.Round(ratio); math.Abs(ratio-whole) < 1e-14*ratio {
		return whole
	}
	return ratio
}
