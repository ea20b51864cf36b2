package action

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/perfprune/perfprune/internal/report"
)

// runner writes logs, annotations, outputs and the summary in the formats of the Actions runner.
// Text is escaped, so that it cannot act as a workflow command or set an output. Outputs and the
// summary are held until flush. It is safe for concurrent use.
type runner struct {
	getenv func(string) string
	stdout io.Writer

	mu      sync.Mutex
	outputs map[string]string
	alerts  strings.Builder // the top of the summary
	summary string
}

func newRunner(getenv func(string) string, stdout io.Writer) *runner {
	return &runner{getenv: getenv, stdout: stdout, outputs: map[string]string{}}
}

// inputVariable returns the name of an input's variable. It has no hyphen, since sh drops variables whose names have one.
func inputVariable(name string) string {
	return "INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// input returns "" for an input that was left out.
func (r *runner) input(name string) string { return strings.TrimSpace(r.getenv(inputVariable(name))) }

// log adds lines to the step's log.
func (r *runner) log(text string) { r.print(report.PlainLines(strings.TrimSuffix(text, "\n"))) }

var commandEscapes = strings.NewReplacer("%", "%25", "\n", "%0A")

// annotate shows a message on the run's page. Level is "notice", "warning" or "error".
func (r *runner) annotate(level, message string) {
	r.print("::" + level + " title=perfprune::" + commandEscapes.Replace(report.PlainLines(message)))
}

// print writes lines to the log without escaping them.
func (r *runner) print(lines string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fmt.Fprintln(r.stdout, lines)
}

// warn shows a warning as an annotation, and at the top of the summary.
func (r *runner) warn(message string) {
	r.annotate("warning", message)
	r.alert("WARNING", message)
}

// fail says, in an annotation and in the summary, why the step fails.
func (r *runner) fail(err error) {
	r.annotate("error", err.Error())
	r.alert("CAUTION", "perfprune failed: "+err.Error())
}

func (r *runner) alert(kind, message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fmt.Fprintf(&r.alerts, "> [!%s]\n", kind)
	for line := range strings.Lines(message) {
		fmt.Fprintf(&r.alerts, "> %s\n", report.Prose(strings.TrimSpace(line)))
	}
	r.alerts.WriteString("\n")
}

// maxSummaryBytes leaves room for alerts. The runner drops a summary of more than 1 MiB.
const maxSummaryBytes = 1<<20 - 64<<10

// setSummary sets the Markdown that follows the alerts.
func (r *runner) setSummary(markdown string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.summary = markdown
}

func (r *runner) setOutput(name string, value any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outputs[name] = fmt.Sprint(value)
}

func (r *runner) hasOutput(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.outputs[name] != ""
}

// flush appends the outputs and the summary to the files that the Actions runner reads.
func (r *runner) flush() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var outputs strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.outputs)) {
		fmt.Fprintf(&outputs, "%s<<%s\n%s\n%[2]s\n", name, rand.Text(), r.outputs[name])
	}
	return errors.Join(
		r.appendTo("GITHUB_OUTPUT", outputs.String()),
		r.appendTo("GITHUB_STEP_SUMMARY", r.alerts.String()+r.summary),
	)
}

// appendTo adds text to the file that a variable names, if it names one.
func (r *runner) appendTo(variable, text string) error {
	path := r.getenv(variable)
	if path == "" {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_, err = f.WriteString(text)
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		return fmt.Errorf("writing to %s: %w", variable, err)
	}
	return nil
}
