//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/perfprune/perfprune/internal/testkit"
)

// inputsVersion must go up when a generator changes what it writes.
const inputsVersion = 1

// cached returns the path of an input, which create makes if no earlier run has finished it.
func (b *bench) cached(name string, create func(path string) error) (string, error) {
	path := filepath.Join(b.cache, fmt.Sprintf("v%d-%s", inputsVersion, name))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	log.Print("generating ", path)
	unfinished := path + ".part"
	if err := os.RemoveAll(unfinished); err != nil {
		return "", err
	}
	if err := create(unfinished); err != nil {
		return "", err
	}
	return path, os.Rename(unfinished, path)
}

// cachedFile is cached for a file. Fill need not check its writes.
func (b *bench) cachedFile(name string, fill func(io.Writer)) (string, error) {
	return b.cached(name, func(path string) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		buffer := bufio.NewWriter(file)
		fill(buffer)
		return errors.Join(buffer.Flush(), file.Close())
	})
}

// git returns the lines that git prints.
func git(repo string, args ...string) ([]string, error) {
	out, err := outputOf(testkit.GitCommand(repo, args...))
	return lines(out), err
}

func lines(text []byte) []string {
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

// outputOf is cmd.Output, with what the command said in its error.
func outputOf(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, exit.Stderr)
	}
	return out, err
}
