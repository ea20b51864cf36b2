// Command perfprune cleans stale commits out of perf-test changelogs, and blames slowdowns on recent
// commits only. Run it with --help for usage. It imports only cli.
package main

import (
	"os"

	"github.com/perfprune/perfprune/internal/cli"
)

func main() { os.Exit(cli.Main()) }
