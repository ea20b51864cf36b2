//go:build unix

// Command peers measures perfprune beside other ways to do the same job, checks its answers, and
// prints a table of ratios. It needs Go, git, bash and grep, and keeps its inputs between runs.
//
//	go run ./internal/testkit/peers [-clone DIR [-log FILE]] [-git DIR] [-only REGEXP]
//
// The exit status is 1 if an answer is wrong or a target is missed. The command runs the built binary,
// and imports only testkit and what it needs to write a store.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// bench is what the comparisons share.
type bench struct {
	cache      string
	binary     string
	clone, log string // real inputs, or empty for generated ones
	gitClone   string // of git/git, or empty
	runs       int
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 2 && os.Args[1] == launchCommand {
		launch(os.Args[2], os.Args[3:])
		return
	}
	userCache, _ := os.UserCacheDir() // without one, -cache is asked for below
	var b bench
	flag.StringVar(&b.cache, "cache", filepath.Join(userCache, "perfprune-peers"), "`folder` for generated inputs, about 2 GB")
	flag.StringVar(&b.binary, "binary", "", "perfprune `program` to measure (default: build this checkout)")
	flag.StringVar(&b.clone, "clone", "", "full `clone` with a linear history of over 2,000 commits (default: a generated one)")
	flag.StringVar(&b.log, "log", "", "CI log `file` that lists commits of -clone by their whole hashes (default: a generated one)")
	flag.StringVar(&b.gitClone, "git", "", "full `clone` of git/git, with no commit-graph file (default: skip its rows)")
	flag.IntVar(&b.runs, "runs", 3, "least `number` of runs of each side; quick ones run more often")
	only := flag.String("only", "", "run only the rows whose name matches this `regexp`")
	flag.Parse()
	if err := b.run(*only); err != nil {
		log.Fatal("peers: ", err)
	}
}

func (b *bench) run(only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if err := b.prepare(); err != nil {
		return err
	}
	fmt.Print(tableHeader)
	var failures []error
	for _, r := range b.rows() {
		if !wanted.MatchString(r.name) {
			continue
		}
		if err := b.report(r); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
		}
	}
	return errors.Join(failures...)
}

func (b *bench) prepare() error {
	switch {
	case !filepath.IsAbs(b.cache):
		return errors.New("-cache needs an absolute path")
	case b.log != "" && b.clone == "":
		return errors.New("-log needs the -clone that has its commits")
	case b.runs < 1:
		return errors.New("-runs must be at least 1")
	}
	if err := os.MkdirAll(b.cache, 0o755); err != nil || b.binary != "" {
		return err
	}
	b.binary = filepath.Join(b.cache, "perfprune")
	build := exec.Command("go", "build", "-o", b.binary, "github.com/perfprune/perfprune/cmd/perfprune")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return build.Run()
}

const tableHeader = `| Work | Peer | CPU time | Ratio | Peak memory | Ratio | Target |
|---|---|---|---|---|---|---|
`

// skipped is the error of a row whose input was not given.
type skipped string

func (s skipped) Error() string { return string(s) }

// report prints a row of the table, unless the answer is wrong.
func (b *bench) report(r row) error {
	c, err := r.prepare()
	if reason, ok := errors.AsType[skipped](err); ok {
		log.Printf("skipping %q: %s", r.name, reason)
		return nil
	}
	if err != nil {
		return err
	}
	ours, theirs, err := b.compare(c)
	if err != nil {
		return err
	}
	outcome := "met"
	if !r.target.isMet(ours, theirs) {
		outcome, err = "**missed**", errors.New("the target is missed")
	}
	if r.target.millis > 0 {
		outcome += fmt.Sprintf(" (%.0f ms elapsed)", ours.ElapsedMillis)
	}
	fmt.Printf("| %s | %s | %.0f / %.0f ms | %.3g | %.0f / %.0f MB | %.2g | %s: %s |\n", r.name, r.peer,
		ours.Millis, theirs.Millis, ours.Millis/theirs.Millis, ours.MB, theirs.MB, ours.MB/theirs.MB, r.target, outcome)
	return err
}

// target has the upper limits for a row: on the ratios to the peer, on memory, and on elapsed time.
// Zero means no limit.
type target struct{ timeRatio, memoryRatio, mb, millis float64 }

func (t target) isMet(ours, theirs cost) bool {
	within := func(value, limit float64) bool { return limit == 0 || value <= limit }
	return within(ours.Millis/theirs.Millis, t.timeRatio) && within(ours.MB/theirs.MB, t.memoryRatio) &&
		within(ours.MB, t.mb) && within(ours.ElapsedMillis, t.millis)
}

func (t target) String() string {
	var limits []string
	add := func(format string, limit float64) {
		if limit > 0 {
			limits = append(limits, fmt.Sprintf(format, limit))
		}
	}
	add("time %g", t.timeRatio)
	add("memory %g", t.memoryRatio)
	add("%g ms", t.millis)
	add("%g MB", t.mb)
	return strings.Join(limits, ", ")
}
