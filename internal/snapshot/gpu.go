package snapshot

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/textio"
)

var (
	smiBanner  = regexp.MustCompile(`^\|\s*(NVIDIA-SMI|npu-smi)\s+(\S+)`)
	smiDriver  = regexp.MustCompile(`(?:Driver|KMD) Version:\s*([\d.]+)`)
	smiCUDA    = regexp.MustCompile(`CUDA (?:UMD )?Version:\s*([\d.]+)`)
	smiDevice  = regexp.MustCompile(`^\|\s+(\d+)\s+(.+?)\s+(?:On|Off|WDDM|TCC|MCDM|N/A)\s*\|`)
	smiUsage   = regexp.MustCompile(`\|\s*(?:(\d+)MiB\s*/\s*\d+MiB|Not Supported|N/A)\s*\|\s*(?:(\d+)%)?`)
	smiListed  = regexp.MustCompile(`^(?:GPU models and configuration:\s*)?GPU (\d+): (.+?)(?: \(UUID: .*\))?$`)
	smiFailure = regexp.MustCompile(`^(?:NVIDIA-SMI has failed|Failed to initialize NVML|No devices were found|Unable to determine the device handle)`)
	npuDevice  = regexp.MustCompile(`^\|\s*(\d+)\s+(\S+)\s*\|\s*([A-Za-z]+)\s*\|`)
	npuUsage   = regexp.MustCompile(`^\|\s*(\d+)[^|]*\|\s*\w+:\w+:[\w.]+\s*\|\s*(\d+)\s.*?(\d+)\s*/\s*\d+\s*\|$`)
	queryCell  = regexp.MustCompile(`^(\d+)(?:[.,]\d+)? ?(MiB|%)?$`)
)

// gpuLine records a line of nvidia-smi or npu-smi, and reports whether it was one. A banner or a
// header sets p.table for the rows below it.
func (p *parser) gpuLine(text string) bool {
	if m := smiBanner.FindStringSubmatch(text); m != nil && m[1] == "npu-smi" {
		p.settings.add("driver", m[2])
		p.table = p.npuTable()
	} else if m != nil {
		p.addMatch("driver", smiDriver, text)
		p.addMatch("cuda", smiCUDA, text)
		p.table = p.nvidiaTable()
	} else if m := smiListed.FindStringSubmatch(text); m != nil {
		p.addGPU(nodeItem{p.node, m[1]}, gpu{model: m[2], usedMiB: -1, utilization: -1})
	} else if smiFailure.MatchString(text) {
		p.settings.add("nvidia-smi", "failed")
	} else {
		return p.queryHeader(text) || p.bareQueryRow(text)
	}
	return true
}

// addMatch records the first submatch of pattern in text as a setting, if there is a match.
func (p *parser) addMatch(key string, pattern *regexp.Regexp, text string) {
	if m := pattern.FindStringSubmatch(text); m != nil {
		p.settings.add(key, m[1])
	}
}

// inBox reports whether a line continues a drawn table.
func inBox(text string) bool { return strings.HasPrefix(text, "|") && !smiBanner.MatchString(text) }

// nvidiaTable returns the reader of the rows of plain nvidia-smi, which adds a GPU for each pair of
// rows: one with its name and one with its usage.
func (p *parser) nvidiaTable() func(string) bool {
	var device []string
	return func(text string) bool {
		if m := smiDevice.FindStringSubmatch(text); m != nil && device == nil {
			device = m
		} else if device != nil && inBox(text) {
			g := gpu{model: device[2], usedMiB: -1, utilization: -1}
			if m := smiUsage.FindStringSubmatch(text); m != nil {
				g.usedMiB, g.utilization = parseReading(m[1]), parseReading(m[2])
			}
			if strings.Contains(text, "ERR!") {
				g.fault = "ERR!"
			}
			p.addGPU(nodeItem{p.node, device[1]}, g)
			device = nil
		}
		return inBox(text)
	}
}

// npuTable returns the reader of the rows of npu-smi info, which adds each Ascend chip as a GPU.
func (p *parser) npuTable() func(string) bool {
	var device []string
	return func(text string) bool {
		if m := npuDevice.FindStringSubmatch(text); m != nil {
			device = m
		} else if m := npuUsage.FindStringSubmatch(text); m != nil && device != nil {
			g := gpu{model: device[2], usedMiB: parseReading(m[3]), utilization: parseReading(m[2])}
			if device[3] != "OK" {
				g.fault = device[3]
			}
			p.addGPU(nodeItem{p.node, device[1] + "." + m[1]}, g)
		}
		return inBox(text)
	}
}

// parseReading returns the whole number in a cell, or -1 for N/A and the like.
func parseReading(cell string) int {
	if m := queryCell.FindStringSubmatch(cell); m != nil {
		if n, err := strconv.ParseInt(m[1], 10, 32); err == nil {
			return int(n)
		}
	}
	return -1
}

var queryFields = strings.Fields("driver_version memory.used memory.total utilization.gpu gpu_name pci.bus_id")

// queryHeader reports whether text is the header of nvidia-smi --query-gpu=... --format=csv, and if
// so sets p.table for its rows.
func (p *parser) queryHeader(text string) bool {
	for _, separator := range []byte(",;\t|") {
		fields, _ := textio.SplitRow(strings.ToLower(text), separator)
		for i, field := range fields {
			field, _, _ = strings.Cut(field, " [")
			fields[i] = strings.ReplaceAll(field, " ", "_")
		}
		if len(fields) > 1 && !strings.Contains(text, "=") && slices.ContainsFunc(fields, func(f string) bool { return slices.Contains(queryFields, f) }) {
			p.table = p.queryTable(fields, separator)
			return true
		}
	}
	return false
}

// queryTable returns the reader of the rows below a header of nvidia-smi --query-gpu, each of which
// adds a GPU.
func (p *parser) queryTable(fields []string, separator byte) func(string) bool {
	rows := 0
	return func(text string) bool {
		cells, _ := textio.SplitRow(text, separator)
		cell := func(names ...string) string {
			return textio.Row{Cells: cells}.Cell(slices.IndexFunc(fields, func(f string) bool { return slices.Contains(names, f) }))
		}
		if len(cells) < len(fields)-1 || len(cells) < 2 || slices.Contains(queryFields, strings.ToLower(strings.Split(cell(queryFields...), " ")[0])) {
			return false
		}
		if strings.Join(cells, "") == "" {
			return true
		}
		index := cmp.Or(cell("index"), strconv.Itoa(rows))
		rows++
		p.addGPU(nodeItem{p.node, index}, gpu{model: cell("name", "gpu_name"), usedMiB: parseReading(cell("memory.used")), utilization: parseReading(cell("utilization.gpu"))})
		if driver := cell("driver_version"); driver != "" {
			p.settings.add("driver", driver)
		}
		return true
	}
}

// bareQueryRow reports whether text is a row of nvidia-smi --query-gpu without a header, such as
// "0, 512 MiB, 0 %", and if so adds its GPU. The units identify the cells. Of two amounts of
// memory, the smaller is the one in use.
func (p *parser) bareQueryRow(text string) bool {
	cells, _ := textio.SplitRow(text, ',')
	if len(cells) < 2 || !strings.Contains(text, "MiB") || len(cells[0]) > 3 || strings.Trim(cells[0], "0123456789") != "" {
		return false
	}
	g := gpu{usedMiB: -1, utilization: -1}
	for i, cell := range cells[1:] {
		switch n := parseReading(cell); {
		case n >= 0 && strings.HasSuffix(cell, "MiB") && (g.usedMiB < 0 || n < g.usedMiB):
			g.usedMiB = n
		case n >= 0 && strings.HasSuffix(cell, "%") && g.utilization < 0:
			g.utilization = n
		case n < 0 && i == 0 && !strings.HasPrefix(cell, "["):
			g.model = cell
		}
	}
	if g.usedMiB >= 0 {
		p.addGPU(nodeItem{p.node, cells[0]}, g)
	}
	return g.usedMiB >= 0
}
