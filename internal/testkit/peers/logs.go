//go:build unix

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"
)

// stamp is a runner's timestamp, late enough that no generated release is passed over as young.
var stamp = tipDate.Add(4*24*time.Hour + 123456700).Format(time.RFC3339Nano)

// newest returns "HASH SUBJECT" for the newest commits of a repository.
func newest(repo string, count int) ([]string, error) {
	return git(repo, "log", "--format=%H %s", fmt.Sprint("--max-count=", count))
}

// listing returns a log of a repository's newest commits, and of any extra entries. It has no
// timestamps, so that head stays where it is.
func (b *bench) listing(repo string, count int, extra ...string) (string, error) {
	entries, err := newest(repo, count)
	if err != nil {
		return "", err
	}
	entries = append(entries, extra...)
	return b.cachedFile(fmt.Sprintf("listing-%.10s-%d.log", entries[0], len(entries)), func(w io.Writer) {
		fmt.Fprintln(w, strings.Join(entries, "\n"))
	})
}

// noise is what a build and a benchmark print. Each %d is a random number, and each %x random hex.
var noise = []string{
	"INFO 09-05 12:00:00 [loggers.py:123] Avg prompt throughput: %d.5 tokens/s, Avg generation throughput: %d.1 tokens/s, Running: 12 reqs",
	"  Downloading torch-2.%d-cp311-cp311-manylinux_2_28_aarch64.whl (%d.2 MB)",
	"tests/e2e/singlecard/test_offline_inference.py::test_models[%d-half] PASSED [ %d]",
	"\x1b[1;36m(Worker pid=%d)\x1b[0;0m Loading checkpoint shards: %d/400 completed",
	"#12 %d.345 Get:%d https://example.com/debian stable/main arm64 Packages",
	"[%d/900] Building CXX object src/CMakeFiles/kernels.dir/attention/paged_%d.cpp.o",
	"INFO 09-05 12:00:00 [logger.py:41] Received request cmpl-%016x%016x-0: prompt_len 128",
	`INFO:     127.0.0.1:%d - "POST /v1/completions HTTP/1.1" 200 OK in %d ms`,
	"gcc -O2 -fPIC -Wall -Iinclude -c src/module%d.c -o build/module%d.o",
	"    warnings.warn(f\"argument %d is deprecated, and will be removed in version %d\")",
}

// jobLog returns an Actions log of that size, with a listing in the middle.
func (b *bench) jobLog(repo string, count, size int) (string, error) {
	entries, err := newest(repo, count)
	if err != nil {
		return "", err
	}
	random := rand.New(rand.NewPCG(3, 4))
	writeNoise := func(w io.Writer) {
		for left := size / 2; left > 0; {
			format, first, second := noise[random.IntN(len(noise))], random.Uint64(), random.Uint64()
			if strings.Contains(format, "%d") {
				first, second = first%1000, second%100
			}
			line := stamp + " " + fmt.Sprintf(format, first, second) + "\n"
			fmt.Fprint(w, line)
			left -= len(line)
		}
	}
	return b.cachedFile(fmt.Sprintf("job-%d.log", size), func(w io.Writer) {
		writeNoise(w)
		for _, entry := range entries {
			fmt.Fprintf(w, "%s %s\n%[1]s %[3]s\n", stamp, strings.Repeat("-", 100), entry)
		}
		writeNoise(w)
	})
}

// Of a results file's metrics, the first few get 20% slower, each at a commit of its own.
const metricCount, slowedCount = 100, 10

// results returns a CSV for a repository's newest commits with 1% of noise, and the commit at
// which each slowed metric changes.
func (b *bench) results(repo string, count int) (path string, culprits map[string]string, err error) {
	hashes, err := git(repo, "rev-list", "--reverse", fmt.Sprint("--max-count=", count), "HEAD")
	if err != nil {
		return "", nil, err
	}
	slowFrom := func(metric int) int { return count * (metric + 1) / (slowedCount + 1) }
	culprits = map[string]string{}
	for metric := range slowedCount {
		culprits[fmt.Sprint("case", metric)] = hashes[slowFrom(metric)]
	}
	random := rand.New(rand.NewPCG(5, 6))
	path, err = b.cachedFile(fmt.Sprintf("results-%d.csv", count), func(w io.Writer) {
		fmt.Fprintln(w, "commit,metric,value,unit")
		for at, hash := range hashes {
			for metric := range metricCount {
				value := 100 + random.NormFloat64()
				if at >= slowFrom(metric) && metric < slowedCount {
					value *= 1.2
				}
				fmt.Fprintf(w, "%s,case%d,%.3f,ms\n", hash, metric, value)
			}
		}
	})
	return path, culprits, err
}
