package results

import (
	"math"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
)

// A quantity is a multiple of a base unit.
type quantity struct {
	base   string
	factor float64
}

const (
	seconds    = "s"
	octets     = "B"
	operations = "op"
)

// quantities holds each spelling in lower case, without a plural s.
var quantities = func() map[string]quantity {
	all := map[string]quantity{}
	for spellings, q := range map[string]quantity{
		"ps psec picosecond":                    {seconds, 1e-12},
		"ns nsec nanosecond":                    {seconds, 1e-9},
		"us µs μs usec µsec μsec microsecond":   {seconds, 1e-6},
		"ms msec millisecond":                   {seconds, 1e-3},
		"s sec second":                          {seconds, 1},
		"min minute":                            {seconds, 60},
		"h hr hour":                             {seconds, 3600},
		"b byte":                                {octets, 1},
		"kb kbyte kilobyte":                     {octets, 1e3},
		"mb mbyte megabyte":                     {octets, 1e6},
		"gb gbyte gigabyte":                     {octets, 1e9},
		"tb tbyte terabyte":                     {octets, 1e12},
		"kib":                                   {octets, 1 << 10},
		"mib":                                   {octets, 1 << 20},
		"gib":                                   {octets, 1 << 30},
		"tib":                                   {octets, 1 << 40},
		"bit":                                   {octets, 1.0 / 8},
		"kbit":                                  {octets, 1e3 / 8},
		"mbit":                                  {octets, 1e6 / 8},
		"gbit":                                  {octets, 1e9 / 8},
		"op operation it iter iteration call 1": {operations, 1},
		"kop":                                   {operations, 1e3},
		"mop":                                   {operations, 1e6},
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

// A dimension is one base unit per another. A plain unit is per operation, so that ns and ns/op
// are the same.
type dimension struct{ of, per string }

func parseUnit(unit string) (d dimension, factor float64) {
	if rate, ok := abbreviatedRates[strings.ToLower(unit)]; ok {
		if strings.HasSuffix(unit, "Bps") {
			rate = strings.Replace(rate, "bit", "b", 1)
		}
		unit = rate
	}
	top, bottom, divided := strings.Cut(strings.Replace(unit, " per ", "/", 1), "/")
	if !divided {
		bottom = operations
	} else if top == "" {
		top = operations
	}
	of := parseQuantity(top)
	per := parseQuantity(bottom)
	return dimension{of.base, per.base}, of.factor / per.factor
}

// isUnit reports whether s is a unit of time or size, a ratio of one, or a percentage.
func isUnit(s string) bool {
	d, _ := parseUnit(s)
	return s == "%" || d.of == seconds || d.of == octets || d.of == "alloc" || d.per == seconds
}

// Convert expresses value in another unit of the same dimension, however the two are spelled:
// ns/op and ms, KiB and MB, ops/min and iter/sec. It reports false if they do not compare.
func Convert(value float64, from, to string) (float64, bool) {
	if from == to {
		return value, true
	}
	source, multiplier := parseUnit(from)
	target, divisor := parseUnit(to)
	if source != target {
		return 0, false
	}
	// Dividing by a whole ratio is exact where multiplying by its inverse is not.
	if multiplier < divisor {
		value /= snap(divisor / multiplier)
	} else {
		value *= snap(multiplier / divisor)
	}
	return value, arith.Finite(value)
}

// snap removes the rounding error from a ratio that should be whole.
func snap(ratio float64) float64 {
	if whole := math.Round(ratio); math.Abs(ratio-whole) < 1e-14*ratio {
		return whole
	}
	return ratio
}
