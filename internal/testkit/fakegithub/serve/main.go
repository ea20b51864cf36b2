// Command serve runs the fake GitHub for a git repository until it is interrupted. It prints
// the variables that point perfprune at it on standard output, and each request on standard error.
//
//	go run ./internal/testkit/fakegithub/serve -issue 7=queue.txt -pull 8=topic DIR
//
// It imports fakegithub and what that imports.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// step adds something to a running server.
type step func(*fakegithub.Server) error

func main() {
	log.SetFlags(0)
	var steps []step
	numbered := func(name, help string, add func(*fakegithub.Server, int, string) error) {
		flag.Func(name, help, func(argument string) error {
			digits, value, _ := strings.Cut(argument, "=")
			number, err := strconv.Atoi(digits)
			steps = append(steps, func(s *fakegithub.Server) error { return add(s, number, value) })
			return err
		})
	}
	numbered("issue", "add issue N with the text of FILE, given as `N=FILE`", addIssue)
	numbered("pull", "add open pull request N with its head at REV, given as `N=REV`", addPull)
	numbered("job", "add run and job N with FILE as the log, given as `N=FILE`", addJob)
	options := fakegithub.Options{OnRequest: func(r fakegithub.Request) { log.Println(r.Status, strings.Fields(r.Route)[0], r.URI) }}
	flag.StringVar(&options.Repository, "repository", "", "the repository's `OWNER/NAME`")
	flag.BoolVar(&options.Enterprise, "enterprise", false, "use the paths of GitHub Enterprise Server")
	rate := flag.Float64("fail", 0, "the `share` of requests that fail")
	flag.Func("limit", "allow `N` requests an hour", func(digits string) error {
		limit, err := strconv.Atoi(digits)
		steps = append(steps, func(s *fakegithub.Server) error {
			s.SetRateLimit(limit, time.Hour)
			return nil
		})
		return err
	})
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: serve [flags] DIR; -help lists the flags")
	}
	if err := serve(options, steps, *rate); err != nil {
		log.Fatal(err)
	}
}

func serve(options fakegithub.Options, steps []step, failureRate float64) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s, err := fakegithub.Start(flag.Arg(0), options)
	if err != nil {
		return err
	}
	for _, add := range steps {
		if err := add(s); err != nil {
			return errors.Join(err, s.Close())
		}
	}
	if failureRate > 0 {
		s.Inject(fakegithub.Fault{Rate: failureRate})
	}
	fmt.Println("export", strings.Join(s.Env(), " "))
	<-ctx.Done()
	log.Println(s.Count(""), "requests")
	return s.Close()
}

func addIssue(s *fakegithub.Server, number int, file string) error {
	text, err := os.ReadFile(file)
	s.AddIssue(fakegithub.Issue{Number: number, Body: string(text)})
	return err
}

func addPull(s *fakegithub.Server, number int, revision string) error {
	out, _ := testkit.GitCommand(flag.Arg(0), "rev-parse", "--verify", revision+"^{commit}").Output()
	head, ok := history.ParseHash(strings.TrimSpace(string(out)))
	if !ok {
		return fmt.Errorf("%q is not a commit", revision)
	}
	s.AddPull(fakegithub.Pull{Number: number, Head: head})
	return nil
}

func addJob(s *fakegithub.Server, number int, file string) error {
	text, err := os.ReadFile(file)
	s.AddRun(fakegithub.Run{ID: int64(number), Jobs: []fakegithub.Job{{ID: int64(number), Log: string(text)}}})
	return err
}
