package results

import (
	"strings"

	"github.com/perfprune/perfprune/internal/results/actionbench"
	"github.com/perfprune/perfprune/internal/results/aisbench"
	"github.com/perfprune/perfprune/internal/results/asv"
	"github.com/perfprune/perfprune/internal/results/bencher"
	"github.com/perfprune/perfprune/internal/results/benchmarkjs"
	"github.com/perfprune/perfprune/internal/results/cargo"
	"github.com/perfprune/perfprune/internal/results/catch2"
	"github.com/perfprune/perfprune/internal/results/criterion"
	"github.com/perfprune/perfprune/internal/results/csvtable"
	"github.com/perfprune/perfprune/internal/results/dotnet"
	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/results/gobench"
	"github.com/perfprune/perfprune/internal/results/googlebench"
	"github.com/perfprune/perfprune/internal/results/hyperfine"
	"github.com/perfprune/perfprune/internal/results/jmh"
	"github.com/perfprune/perfprune/internal/results/k6"
	"github.com/perfprune/perfprune/internal/results/llamabench"
	"github.com/perfprune/perfprune/internal/results/profile"
	"github.com/perfprune/perfprune/internal/results/pyperf"
	"github.com/perfprune/perfprune/internal/results/pytest"
	"github.com/perfprune/perfprune/internal/results/serving"
	"github.com/perfprune/perfprune/internal/results/vitest"
)

// registry lists the formats. To add one, write its package and add a line here. A JSON object
// goes to the first format that takes it, so the formats with the loosest tests come last.
var registry = []format.Format{
	gobench.Format,
	cargo.Format,
	criterion.Format,
	pytest.Format,
	googlebench.Format,
	hyperfine.Format,
	jmh.Format,
	dotnet.Format,
	benchmarkjs.Format,
	vitest.Format,
	catch2.Format,
	asv.Format,
	pyperf.Format,
	k6.Format,
	llamabench.Format,
	aisbench.Format,
	profile.Format,
	actionbench.Format,
	serving.Format,
	bencher.Format,
	csvtable.Format,
}

// formatHelp returns the advice for a file in an unknown format, with the list of known ones.
func formatHelp() string {
	titles := make([]string, len(registry))
	for i, known := range registry {
		titles[i] = known.Title
	}
	return `its format is unknown. Convert it to CSV with the columns metric, value and unit (and commit, for a history), ` +
		`or to custom JSON such as [{"name": "parse", "unit": "ms", "value": 1.5}]. The known formats are: ` + strings.Join(titles, ", ")
}
