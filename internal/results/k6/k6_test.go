package k6_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "a script's own counters and rates",
		Input: `{"root_group": {}, "metrics": {"http_5xx": {"count": 4, "rate": 2}, "retries": {"count": 4, "rate": 2},
"orders_completed": {"count": 4, "rate": 2}, "unsuccessful": {"passes": 1, "fails": 1}, "checks{kind:error page}": {"passes": 1, "fails": 1}}}`,
		Want: []string{
			"checks{kind:error page} = 50 % higher", "http_5xx = 2 /s unknown", "orders_completed = 2 /s higher", "retries = 2 /s lower",
			"unsuccessful = 50 % unknown",
		},
	},
	{
		Name: "--summary-export",
		Input: `{"root_group": {}, "metrics": {"http_req_duration": {"avg": 20, "min": 1, "max": 90, "p(95)": 30, "thresholds": {"p(95)<99": false}},
"http_req_failed": {"passes": 1, "fails": 3, "value": 0.25}, "checks": {"passes": 4, "fails": 0, "value": 1},
"http_reqs": {"count": 4, "rate": 2}, "dropped_iterations": {"count": 1, "rate": 0.5}, "queue_time": {"med": 7},
"vus": {"value": 1, "min": 1, "max": 8}, "vus_max": {"value": 8, "min": 8, "max": 8}}}`,
		Want: []string{
			"checks = 100 % higher",
			"dropped_iterations = 0.5 /s lower",
			"http_req_duration avg = 20 ms lower",
			"http_req_duration p(95) = 30 ms lower",
			"http_req_failed = 25 % lower",
			"http_reqs = 2 req/s higher",
			"queue_time med = 7  lower",
		},
		Facts: "| vus_max=8",
	},
	{
		Name: "handleSummary",
		Input: `{"root_group": {}, "metrics": {"login": {"type": "trend", "contains": "time", "values": {"p(99.9)": 5, "count": 3}},
"login{user:none}": {"type": "trend", "contains": "time", "values": {"avg": 0, "max": 0}},
"heap": {"type": "gauge", "contains": "data", "values": {"value": 64, "min": 1, "max": 99}}}}`,
		Want:    []string{"heap = 64 B lower", "login p(99.9) = 5 ms lower"},
		Warning: `"login{user:none}" is left out`,
	},
	{
		Name:    "every request failed",
		Input:   `{"root_group": {}, "metrics": {"http_req_failed": {"passes": 4, "fails": 0, "value": 1}}}`,
		Want:    []string{"http_req_failed = 100 % lower", "failed"},
		Warning: "no request succeeded",
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "k6", saved) }

func FuzzK6(f *testing.F) { resulttest.Fuzz(f, saved) }
