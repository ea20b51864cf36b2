package snapshot

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

const maxSize = 4 << 20

var (
	nodeHeader = regexp.MustCompile(`(?i)^[=#*-]{2,}\s*((?:node|host|worker|machine)\b.*?|[\w.-]*\d[\w.-]*)\s*[=#*-]{2,}$`)
	// listingEntry matches the lines that make a log a listing of commits, whatever else it shows.
	listingEntry   = regexp.MustCompile(`(?i)^(?:[-*|/\\ ]|\d{4}-\d\d-\d\d\S*|\d\d:\d\d\S*|\+\d{4} |commit )*(?:[0-9a-f]{7,40}(?:[\s,;]|$)|#\d+$)|/(?:commit|pull)/[0-9a-f]`)
	decorationLine = regexp.MustCompile("^(?:[-+=|#`~ ]*$|[#$+] |sep=.$)")
)

// Read parses a snapshot: the output of nvidia-smi, npu-smi, docker ps, pip freeze and pip list,
// and key=value lines, alone or one after another, optionally under a heading for each node.
// Settings that look like secrets are dropped. The name is only for messages. Other content, or
// more than 4 MiB, gives a usage error that wraps ErrUnrecognized.
func Read(name string, r io.Reader) (*Snapshot, error) {
	text, err := io.ReadAll(io.LimitReader(textio.Decode(r), maxSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > maxSize {
		return nil, usage.Errorf("%s: %w: it is larger than 4 MiB, the limit for one", name, ErrUnrecognized)
	}
	p := parser{Snapshot: newSnapshot()}
	for lines := textio.NewLines(bytes.NewReader(text)); lines.Next() && !p.isListing(); {
		p.line(strings.TrimSpace(string(textio.Unwrapped(lines.Line().Text))))
	}
	p.summarize()
	if !p.recognized() {
		return nil, usage.Errorf("%s: %w; perfprune reads the output of nvidia-smi, npu-smi, docker ps, pip freeze and pip list, and key=value lines",
			name, ErrUnrecognized)
	}
	return p.Snapshot, nil
}

type parser struct {
	*Snapshot
	node string
	// table reads the rows below the latest header. It reports false for a line that is not a row.
	table                func(line string) bool
	known, other, hashes int // counts of lines: recognized, unrecognized, and like a listing's entry
}

// line passes a line to the open table, or else to each kind of reader in turn, and counts whether it
// was recognized.
func (p *parser) line(text string) {
	if p.table != nil && p.table(text) {
		p.known++
		return
	}
	if text != "" && !decorationLine.MatchString(text) {
		p.table = nil
	}
	switch {
	case strings.Contains(text, "-----BEGIN "): // the lines of a key can end in "=", like a setting
		p.table = func(text string) bool { return !strings.Contains(text, "-----END ") }
	case p.nodeHeader(text):
		p.known++
	case decorationLine.MatchString(text):
	case p.gpuLine(text) || p.containerLine(text) || p.packageLine(text) || p.settingLine(text):
		p.known++
	case listingEntry.MatchString(text):
		p.hashes++
	default:
		p.other++
	}
}

// nodeHeader reports whether text is a heading such as "== node 1 ==", and if so makes that the
// current node.
func (p *parser) nodeHeader(text string) bool {
	m := nodeHeader.FindStringSubmatch(text)
	if m != nil {
		p.node, p.table = strings.ToLower(m[1]), nil
		p.nodes[p.node] = true
	}
	return m != nil
}

// isListing reports whether the text lists commits. One hash does not count, because a snapshot
// may start with that of its own commit.
func (p *parser) isListing() bool { return p.hashes > 1 }

// systemReports has a label that identifies each of lscpu, /proc/cpuinfo, /proc/meminfo and
// PyTorch's collect_env, most of whose lines are ignored.
var systemReports = []string{"Model name", "model name", "MemTotal", "PyTorch version"}

// recognized reports whether the text is a snapshot. Devices, many packages or a system report
// are enough. Any log has some key=value lines, so those count only if they are the majority.
func (p *parser) recognized() bool {
	const manyPackages = 5
	switch {
	case p.isListing():
		return false
	case len(p.gpus) > 0 || len(p.containers) > 0 || len(p.packages) >= manyPackages:
		return true
	case slices.ContainsFunc(systemReports, func(label string) bool { return p.settings[label] != nil }):
		return true
	}
	return len(p.packages)+len(p.settings) > 0 && p.known > p.other+p.hashes
}
