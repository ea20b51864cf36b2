//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/perfprune/perfprune/internal/testkit"
)

// comparison is two command lines, and a check of what they print.
type comparison struct {
	ours, theirs []string
	check        func(ours, theirs []byte) error
	repeats      int // if set, the commands do the work this often, and the times are divided by it
}

// cost is a command's user and system time, its children's included, the peak resident memory of
// its largest process, and the time that it took by the clock.
type cost struct{ Millis, MB, ElapsedMillis float64 }

// compare runs the two sides in turn, so that both meet the same load, and returns their medians.
func (b *bench) compare(c comparison) (ours, theirs cost, err error) {
	const leastTime = 3 * time.Second
	var costs [2][]cost
	var printed [2][]byte
	for start := time.Now(); len(costs[0]) < b.runs || time.Since(start) < leastTime; {
		for side, command := range [][]string{c.ours, c.theirs} {
			var spent cost
			spent, printed[side], err = b.measure(command)
			if err != nil {
				return ours, theirs, err
			}
			repeats := float64(max(1, c.repeats))
			spent.Millis, spent.ElapsedMillis = spent.Millis/repeats, spent.ElapsedMillis/repeats
			costs[side] = append(costs[side], spent)
		}
	}
	if err := c.check(printed[0], printed[1]); err != nil {
		return ours, theirs, fmt.Errorf("wrong answer: %w", err)
	}
	return median(costs[0]), median(costs[1]), nil
}

func median(costs []cost) cost {
	of := func(figure func(cost) float64) float64 {
		values := make([]float64, len(costs))
		for i, c := range costs {
			values[i] = figure(c)
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return cost{
		Millis:        of(func(c cost) float64 { return c.Millis }),
		MB:            of(func(c cost) float64 { return c.MB }),
		ElapsedMillis: of(func(c cost) float64 { return c.ElapsedMillis }),
	}
}

// launchCommand makes this program a launcher. A child's peak memory starts at its parent's,
// so the parent must be a process that has done nothing else.
const launchCommand = "launch"

// measure runs a command with no token, no git config, and the C locale, in which grep is fastest.
func (b *bench) measure(command []string) (spent cost, printed []byte, err error) {
	self, err := os.Executable()
	if err != nil {
		return spent, nil, err
	}
	output := filepath.Join(b.cache, "output")
	launcher := exec.Command(self, append([]string{launchCommand, output}, command...)...)
	launcher.Env = append([]string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}, testkit.GitEnv...)
	figures, err := outputOf(launcher)
	if err != nil {
		return spent, nil, err
	}
	if err := json.Unmarshal(figures, &spent); err != nil {
		return spent, nil, err
	}
	printed, err = os.ReadFile(output)
	return spent, printed, err
}

// launch runs a command with its output in a file, and prints its cost.
func launch(output string, command []string) {
	file, err := os.Create(output)
	if err != nil {
		log.Fatal(err)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = file, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
	elapsed := time.Since(start)
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" { // which counts bytes
		peak *= 1024
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if err := json.NewEncoder(os.Stdout).Encode(cost{cpu.Seconds() * 1e3, peak / 1e6, elapsed.Seconds() * 1e3}); err != nil {
		log.Fatal(err)
	}
}
