package runner

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// setting is one entry of git's configuration.
type setting struct{ key, value string }

// fixedSettings keep the user's global configuration from running hooks, starting daemons or
// leaving files out of a scratch checkout.
var fixedSettings = []string{
	"core.hooksPath=/dev/null", "core.fsmonitor=false", "core.sparseCheckout=false",
	"submodule.recurse=false", "fetch.recurseSubmodules=false", "gc.auto=0", "maintenance.auto=false",
	// In a container, the workspace belongs to another user. This check would protect nothing
	// here, where the repository's code is about to be run.
	"safe.directory=*",
}

// git runs the git program.
type git struct {
	path, scratchDir string
	processes        *supervisor
	env              []string
	// tokenHeader sends perfprune's token to the configured server alone. It is nil without a token.
	tokenHeader []setting
}

// newGit finds git, and prepares its environment and the header that gives the token to the configured
// server only.
func newGit(processes *supervisor, scratchDir string, environ []string) (*git, error) {
	path, err := exec.LookPath("git")
	if err != nil {
		return nil, fmt.Errorf("checking out commits needs the git program; install it: %w", err)
	}
	var tokenHeader []setting
	if token := cmp.Or(getenv(environ, "GH_TOKEN"), getenv(environ, "GITHUB_TOKEN")); token != "" {
		server := strings.TrimSuffix(cmp.Or(getenv(environ, "GITHUB_SERVER_URL"), "https://github.com"), "/")
		tokenHeader = []setting{
			{"http." + server + "/.extraheader", "Authorization: Basic " + basicCredentials(token)},
			{"http." + server + "/.followRedirects", "false"},
		}
	}
	env := append(childEnv(environ), "GIT_TERMINAL_PROMPT=0", "GIT_DEFAULT_REF_FORMAT=files", "GIT_DEFAULT_HASH=sha1", "LC_ALL=C")
	return &git{path: path, scratchDir: scratchDir, processes: processes, env: env, tokenHeader: tokenHeader}, nil
}

// run runs git in dir and returns its output without the final newline. The settings travel in
// the environment, because they can hold credentials and a command line is public.
func (g *git) run(ctx context.Context, dir string, settings []setting, args ...string) (string, error) {
	argv := []string{g.path}
	for _, fixed := range fixedSettings {
		argv = append(argv, "-c", fixed)
	}
	env := slices.Clone(g.env)
	if strings.HasPrefix(dir, g.scratchDir) {
		// If a benchmark has damaged its repository, git must not find another one further up.
		env = append(env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	}
	count, _ := strconv.Atoi(getenv(env, "GIT_CONFIG_COUNT"))
	for _, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value))
		count++
	}
	env = append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count))

	var stdout, stderr bytes.Buffer
	end, err := g.processes.run(ctx, process{step: step{gitStep, append(argv, args...)}, dir: dir, env: env, stdout: &stdout, stderr: &stderr})
	if err != nil {
		return "", err
	}
	if !end.state.Success() {
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.Join(lines[max(0, len(lines)-5):], "; "), end.state.String()))
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

// download runs a git command that may fetch. If that fails with the user's own settings, it is
// tried again with perfprune's token, for a checkout that was told to keep no credentials.
func (g *git) download(ctx context.Context, dir string, settings []setting, args ...string) error {
	_, err := g.run(ctx, dir, settings, args...)
	if err != nil && g.tokenHeader != nil {
		_, err = g.run(ctx, dir, slices.Concat(settings, g.tokenHeader), args...)
	}
	return err
}

// config returns the settings that `git config --list` prints. The arguments, such as "--local",
// say which file to read.
func (g *git) config(ctx context.Context, dir string, args ...string) ([]setting, error) {
	out, err := g.run(ctx, dir, nil, append([]string{"config", "--list", "-z"}, args...)...)
	var settings []setting
	for _, entry := range splitNUL(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, setting{key, value})
	}
	return settings, err
}

// valueOf returns the value that git would use for a key, which is the last.
func valueOf(settings []setting, key string) string {
	for _, s := range slices.Backward(settings) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}

func splitNUL(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}
