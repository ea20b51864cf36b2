package cargo_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var printed = []resulttest.Example{
	{
		Name:    "libtest",
		Input:   "test a::sum  ... bench:   1,234,567.50 ns/iter (+/- 99.10) = 40 MB/s\ntest a::old ... ignored\ntest a::bad ... FAILED\n",
		Want:    []string{"a::sum = 1234568 ns/iter lower", "failed"},
		Warning: `"a::bad" is left out`,
	},
	{
		Name: "one name in two binaries",
		Input: `     Running benches/a.rs (target/release/deps/first-0123456789abcdef)
test parse ... bench: 5 ns/iter (+/- 1)
     Running benches/b.rs (target/release/deps/second-fedcba9876543210)
test parse ... bench: 9 ns/iter (+/- 1)
`,
		Want: []string{"parse (first) = 5 ns/iter lower", "parse (second) = 9 ns/iter lower"},
	},
	{
		Name:  "other units",
		Input: "test up ... bench: 19 MB/s (+/- 4)\ntest mov ... bench: 1,500 cycles/iter (+/- 17)\n",
		Want:  []string{"up = 19 MB/s higher", "mov = 1500 cycles/iter lower"},
	},
	{
		Name: "a message between name and figure",
		Input: `test a ... warning: no baseline
more
bench: 5 ns/iter (+/- 3)
test b ... hibench: 7 ns/iter (+/- 0)
`,
		Want: []string{"a = 5 ns/iter lower", "b = 7 ns/iter lower"},
	},
	{
		Name: "binaries that are not named",
		Input: `running 1 test
test a ... bench: 1 ns/iter
running 2 tests
test a ... bench: 9 ns/iter
running 1 test
test a ... bench: 3 ns/iter
`,
		Want:    []string{"a = 2 ns/iter lower [1 3]", "a (#2) = 9 ns/iter lower"},
		Warning: "only their order",
	},
	{
		Name:    "cut off",
		Input:   "test a ... bench: 5 ns/iter\ntest b ... bench: 1,2\n",
		Want:    []string{"a = 5 ns/iter lower"},
		Warning: `"b" is left out`,
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "cargo-bench", printed) }

func FuzzCargo(f *testing.F) { resulttest.Fuzz(f, printed) }
