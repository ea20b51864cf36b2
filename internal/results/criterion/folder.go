package criterion

import (
	"cmp"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// A benchmark's folder is GROUP[/FUNCTION][/VALUE]. Its latest run is in the subfolder "new". The
// other subfolders hold earlier runs, the change since then, and reports.
const (
	maxNameDepth = 3
	estimates    = "new/estimates.json"
)

// statistic returns an entry of estimates.json. Versions before 0.3.3 spell the keys in camel case.
func statistic(o format.Object, key, oldKey string) format.Object {
	if o.Has(oldKey) {
		key = oldKey
	}
	return o[key].Object()
}

// isEstimates reports whether o is a benchmark's estimates.json. It is false for
// change/estimates.json, whose figures are ratios and which has no deviation.
func isEstimates(o format.Object) bool {
	return statistic(o, "std_dev", "StdDev").Has("point_estimate")
}

// estimatesMetric builds a metric from estimates.json and sample.json, which may be nil. Its value
// is the figure that Criterion prints: the slope, or the mean if sampling was flat. The files name
// no unit, so nanoseconds are assumed.
func estimatesMetric(name string, o, sample format.Object) measure.Metric {
	typical := statistic(o, "slope", "Slope")
	if typical == nil {
		typical = statistic(o, "mean", "Mean")
	}
	return measure.Metric{
		Name: name, Unit: "ns", Better: measure.Lower, Value: typical["point_estimate"].Float(),
		Count: defaultSamples, Spread: typical["standard_error"].Float() * math.Sqrt(defaultSamples),
		Samples: perIteration(sample["times"].Floats(), sample["iters"].Floats()),
	}
}

// nameFromPath returns the benchmark's name from the path of an estimates.json.
func nameFromPath(file string) string {
	folders := strings.Split(path.Dir(filepath.ToSlash(file)), "/")
	folders = folders[max(0, len(folders)-maxNameDepth-2):] // at most criterion, the name and "new"
	last := len(folders) - 1
	if root := slices.Index(folders, "criterion"); root >= 0 && root+1 < last {
		return path.Join(folders[root+1 : last]...)
	}
	if last > 0 && (folders[last] == "new" || folders[last] == "base") {
		return folders[last-1]
	}
	return "time" // the file was copied out of its folder
}

// readFolder adds the latest run of each benchmark in target/criterion. It does nothing for any
// other folder.
func readFolder(out *format.Output, folder format.Folder) error {
	if ok, err := isCriterionFolder(out.FileName(), folder); !ok {
		return err
	}
	out.Claim("criterion")
	for _, dir := range findBenchmarks(folder, math.MaxInt) {
		var files [3]format.Object
		for i, name := range []string{estimates, "new/benchmark.json", "new/sample.json"} {
			if i == 2 && files[0].Has("Mean") { // those versions save their samples in another form
				break
			}
			var err error
			files[i], err = folder.ReadObject(path.Join(dir, name))
			if err != nil {
				return err
			}
		}
		if files[0] != nil {
			name := cmp.Or(files[1]["title"].Text(), files[1]["full_id"].Text(), dir)
			out.Add(estimatesMetric(name, files[0], files[2]))
		}
	}
	return nil
}

// isCriterionFolder reports whether the folder is target/criterion, a copy of it or a group in it.
// A folder above those, such as one with a copy for each commit, is not.
func isCriterionFolder(name string, folder format.Folder) (bool, error) {
	const foldersToProbe = 50
	found := findBenchmarks(folder, foldersToProbe)
	if len(found) == 0 {
		return false, nil
	}
	id, err := folder.ReadObject(path.Join(found[0], "new/benchmark.json"))
	if err != nil {
		return false, err
	}
	if own := id["directory_name"].Text(); own != "" {
		return found[0] == "." || strings.HasSuffix("/"+own, "/"+found[0]), nil
	}
	top, _, _ := strings.Cut(found[0], "/")
	return filepath.Base(name) == "criterion" && format.HashOrNone(top) == "", nil
}

// findBenchmarks returns the folders of the benchmarks, looking into at most limit folders.
func findBenchmarks(root fs.FS, limit int) []string {
	var found []string
	// A folder that cannot be listed has no benchmarks to find, so the walk never fails.
	_ = fs.WalkDir(root, ".", func(dir string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.IsDir() {
			return nil
		}
		if _, err := fs.Stat(root, path.Join(dir, estimates)); err == nil {
			found = append(found, dir)
		}
		limit--
		if limit == 0 {
			return fs.SkipAll
		} else if strings.Count(dir, "/") == maxNameDepth-1 {
			return fs.SkipDir
		}
		return nil
	})
	return found
}
