package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process, and not init, the parent of descendants whose parent has ended.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// protectFromChildren keeps unprivileged processes from reading this one's environment and memory,
// which hold the token, through /proc.
func protectFromChildren() { _ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

// killOrphans kills the adopted children that have marker in their environment. These are
// processes that left their group, as setsid, timeout and daemons do. Killing one orphans its own
// children, so it repeats until none is left.
func killOrphans(marker string) {
	deadline := time.Now().Add(termGrace)
	for found := true; found && time.Now().Before(deadline); {
		found = false
		for _, pid := range children() {
			environ, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
			if !slices.Contains(strings.Split(string(environ), "\x00"), marker) {
				continue
			}
			found = true
			_ = unix.Kill(pid, unix.SIGKILL)
			for time.Now().Before(deadline) {
				reaped, _ := unix.Wait4(pid, nil, unix.WNOHANG, nil)
				if reaped != 0 {
					break
				}
				time.Sleep(time.Millisecond)
			}
		}
	}
}

// children lists this process's children. It finds none on the rare kernel that was built without
// CONFIG_PROC_CHILDREN.
func children() (pids []int) {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(text)) {
			if pid, err := strconv.Atoi(word); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}
