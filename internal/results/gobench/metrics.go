package gobench

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unique"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Finish adds the collected values to the output as metrics, and marks the run as failed if a
// package failed. It has to wait for the end of the file, because a failure discards a benchmark's
// earlier values, and a later configuration line can show that values are not repeats.
func (r *reader) Finish() {
	if len(r.order) == 0 {
		return
	}
	for _, failed := range r.failedPackages {
		r.out.Warnf("package %q failed, so some of its benchmarks may be missing", failed.pkg)
		r.out.Run(failed.commit).Fail()
	}
	// If the only commit line comes after the results, create its run. Output.Result merges them into it.
	if r.order[len(r.order)-1].commit == "" && r.section.commit != "" {
		r.out.Run(r.section.commit)
	}
	varying := r.varyingKeys()
	for rest := r.order; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(s series) bool { return s.section != rest[0].section })
		if n < 0 {
			n = len(rest)
		}
		r.addSection(rest[:n], varying)
		rest = rest[n:]
	}
}

// varyingKeys returns the configuration keys whose value changes between two results of one
// benchmark at one commit. They become parameters, so that those results are not merged as repeats.
// A key that is set for the first time does not count as changed.
func (r *reader) varyingKeys() []string {
	if r.order[0].section == r.order[len(r.order)-1].section {
		return nil
	}
	varying := map[string]bool{}
	earlier := map[benchmark]*section{}
	for _, s := range r.order {
		b := benchmark{s.commit, s.pkg, s.name}
		if before := earlier[b]; before != nil {
			for key, value := range before.config {
				if s.config[key] != value {
					varying[key] = true
				}
			}
		}
		earlier[b] = s.section
	}
	return slices.Sorted(maps.Keys(varying))
}

// addSection adds the metrics and machine facts of series that share a section, except for
// benchmarks that failed.
func (r *reader) addSection(all []series, varyingKeys []string) {
	shared := all[0].section
	run := r.out.Run(shared.commit)
	for _, key := range machineKeys {
		run.AddMachineFact(key, shared.config[key])
	}
	pkg, params := shortPackage(shared.pkg), shared.pkg
	for _, key := range varyingKeys {
		params = measure.JoinParams(params, key+"="+shared.config[key])
	}
	paramsWithProcs := map[string]string{}
	for _, s := range all {
		name, procs := splitProcs(s.name)
		if r.failed[benchmark{s.commit, s.pkg, s.name}] || r.failed[benchmark{s.commit, s.pkg, name}] {
			continue
		}
		if paramsWithProcs[procs] == "" {
			paramsWithProcs[procs] = measure.JoinParams(params, measure.ProcsParam+procs)
			run.AddMachineFact("GOMAXPROCS", strings.Clone(procs))
		}
		if s.unit != "ns/op" {
			name += " " + s.unit
		}
		m := measure.Metric{Name: intern(format.Qualify(name, pkg)), Params: paramsWithProcs[procs], Unit: intern(s.unit), Better: r.direction(s.unit)}
		for _, m.Value = range r.values[s] {
			run.Add(m)
		}
	}
}

// intern returns a shared copy of s, so that the files of a long history do not each keep their own
// names, or the lines that those are slices of.
func intern(s string) string { return unique.Make(s).Value() }

// splitProcs splits a name such as BenchmarkParse-8 into the name and GOMAXPROCS. Go prints no
// suffix for 1.
func splitProcs(printed string) (name, procs string) {
	withoutDigits := strings.TrimRight(printed, "0123456789")
	procs = printed[len(withoutDigits):]
	name, hasDash := strings.CutSuffix(withoutDigits, "-")
	if !hasDash || procs == "" || procs == "1" {
		return printed, "1"
	}
	return name, procs
}

// direction returns the direction that a Unit line or Go's defaults give a unit, or else a guess.
func (r *reader) direction(unit string) measure.Direction {
	switch r.units.Units().GetBetter(unit) {
	case 1:
		return measure.Higher
	case -1:
		return measure.Lower
	}
	return format.GuessDirection("", unit)
}

var majorVersion = regexp.MustCompile(`/v\d+(/|$)`)

// shortPackage drops the host, owner, repository and major version from an import path.
func shortPackage(pkg string) string {
	parts := strings.Split(strings.TrimSuffix(majorVersion.ReplaceAllString(pkg, "/"), "/"), "/")
	if !strings.Contains(parts[0], ".") {
		return pkg
	}
	return strings.Join(parts[min(3, len(parts)-1):], "/")
}
