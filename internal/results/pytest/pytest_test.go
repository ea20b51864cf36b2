package pytest_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "pytest with its data",
		Input: `{"commit_info": {"id": "A1B2C3D4"}, "benchmarks": [
		{"name": "t", "fullname": "a.py::t", "stats": {"mean": 2, "stddev": 1, "rounds": 3, "data": [1, 2, 3]}},
		{"name": "t", "fullname": "b.py::t", "stats": {"mean": 5, "stddev": 0.5, "rounds": 40, "data": [5, 6]}}]}`,
		Want: []string{"a1b2c3d4: a.py::t = 2 s lower [1 2 3]", "a1b2c3d4: b.py::t = 5 s lower n=40 sd=0.5"},
	},
	{
		Name:    "pytest ran nothing",
		Input:   `{"machine_info": {}, "commit_info": {"id": "unversioned"}, "benchmarks": []}`,
		Want:    []string{"failed"},
		Warning: "no finished benchmark",
	},
	{
		Name: "the machine",
		Input: `{"machine_info": {"node": "ci-7", "machine": "x86_64", "system": "Linux", "release": "6.8", "python_version": "3.13.1", "cpu": {"brand_raw": "Quickchip", "count": 4}},
"benchmarks": [{"name": "t", "stats": {"mean": 2}}]}`,
		Want:  []string{"t = 2 s lower"},
		Facts: "arch=x86_64; cpu=Quickchip; cpus=4; os=Linux 6.8; python=3.13.1 |",
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "pytest-benchmark", saved) }

var printed = []resulttest.Example{
	{
		Name: "one name in two groups, and a failure under -q",
		Input: `------ benchmark 'small': 1 tests ------
Name (time in ms)   Mean
------------------------
test_sort         2.0000
------------------------

------ benchmark 'large': 1 tests ------
Name (time in s)    Mean
------------------------
test_sort         3.0000
------------------------
1 failed, 2 passed in 9.10s
`,
		Want:    []string{"test_sort (small) = 0.002 s lower", "test_sort (large) = 3 s lower", "failed"},
		Warning: "some tests failed",
	},
	{
		Name: "pytest-benchmark",
		Input: `------------------ benchmark: 2 tests ------------------
Name (time in us)       Min           Mean        StdDev   Outliers  OPS (Kops/s)  Rounds
--------------------------------------------------------
test_a           1.0000 (1.0)   2.0000 (1.0)   0.5000 (1.0)   3;4  500.0000 (1.0)   80
test_b[x y]  900.0000 (900.00)  2,000.0000 (>1000.0)  5.0000 (10.00)  1;0  0.5000 (0.00)  7
--------------------------------------------------------
a 1 2 3 4 5 6
`,
		Want: []string{"test_a = 2e-06 s lower n=80 sd=5e-07", "test_b[x y] = 0.002 s lower n=7 sd=5e-06"},
	},
	{
		Name: "without the mean, and a test fails",
		Input: `Name (time in ms)  Min  Median
-----
test_a  1.0  2.0
-----
===== 1 failed, 1 passed in 3.10s =====
`,
		Want:    []string{"test_a = 0.002 s lower", "failed"},
		Warning: "some tests failed",
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "pytest-benchmark", printed) }

func FuzzPytest(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
