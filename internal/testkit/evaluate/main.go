// Command evaluate measures how well perfprune detects slowdowns, and prints a table.
//
//	go run ./internal/testkit/evaluate [-seed N] [-labels CSV] [FILE...]
//
// Without a file it generates benchmark histories with shared machines, correlated noise, drift and
// rounding. Given histories of your own, such as a data.js of github-action-benchmark, it plants
// slowdowns in them. docs/detection.md explains the figures. The command imports changepoint, results
// and measure.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"text/tabwriter"
)

type options struct {
	seed      uint64
	threshold float64 // as a fraction
	slowdown  float64 // to plant, as a fraction
	labels    string
	files     []string
}

func main() {
	log.SetFlags(0)
	seed := flag.Uint64("seed", 1, "seed of the generated noise and of the slowdowns' positions")
	threshold := flag.Float64("threshold", 5, "smallest change to report, in `percent`")
	slowdown := flag.Float64("slowdown", 15, "size of the slowdowns to plant in the files, in `percent`")
	labels := flag.String("labels", "", "also score the files as they are, against the steps listed in this `CSV`")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, options{*seed, *threshold / 100, *slowdown / 100, *labels, flag.Args()}); err != nil {
		log.Fatal("evaluate: ", err)
	}
}

func run(ctx context.Context, w io.Writer, o options) error {
	switch {
	case !(o.threshold > 0 && o.slowdown > 0):
		return errors.New("-threshold and -slowdown must be above 0")
	case o.labels != "" && len(o.files) == 0:
		return errors.New("-labels needs the files that it labels; name them after the flags")
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Set\tF1\tHits\tFalse\tMissed\tCulprit among suspects\tMean suspects")
	e := evaluator{o.threshold, rand.New(rand.NewPCG(o.seed, 0))}
	if len(o.files) > 0 {
		if err := e.scoreFiles(ctx, table, o); err != nil {
			return err
		}
		return table.Flush()
	}
	for _, s := range scenarios {
		var total score
		for range s.histories {
			result, err := e.score(ctx, s.generate(e.random), exactMargin)
			if err != nil {
				return err
			}
			total.add(result)
		}
		total.print(table, s.name)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return e.replayNights(ctx, w)
}

// scoreFiles prints a row for the slowdowns planted in each file, then the totals.
func (e evaluator) scoreFiles(ctx context.Context, table io.Writer, o options) error {
	labels, err := readLabels(o.labels)
	if err != nil {
		return err
	}
	var planted, labelled score
	for _, path := range o.files {
		h, commits, err := readHistory(path)
		if err != nil {
			return err
		}
		result, err := e.plantAndScore(ctx, h, o.slowdown)
		if err != nil {
			return err
		}
		if result.hits+result.missed == 0 {
			return fmt.Errorf("%s: no metric has %d results in a row to plant a slowdown in; use a longer history", path, shortestStretch)
		}
		result.print(table, "planted in "+filepath.Base(path))
		planted.add(result)
		if o.labels == "" {
			continue
		}
		h, err = withLabels(h, commits, labels[filepath.Base(path)])
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		result, err = e.score(ctx, h, labelMargin)
		if err != nil {
			return err
		}
		labelled.add(result)
	}
	planted.print(table, "planted, all files")
	if o.labels != "" {
		labelled.print(table, "labelled, all files")
	}
	return nil
}
