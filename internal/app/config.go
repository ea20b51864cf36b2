package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

// readConfig returns the config file's settings. A missing file is an error only if --config names it.
func (inv *Invocation) readConfig(ctx context.Context) (options.Settings, error) {
	name := cmp.Or(inv.Options.Config, options.DefaultConfig)
	content, err := inv.openConfig(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && inv.Options.Config == "":
		return nil, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, usage.Errorf("the config file %s does not exist; check the path, or leave --config out", name)
	case err != nil:
		return nil, err
	}
	defer content.Close()
	return options.ReadConfig(name, content)
}

// openConfig opens the config file: on GitHub if the checkout is absent or not trusted, else on disk,
// else in the commit HEAD.
func (inv *Invocation) openConfig(ctx context.Context, name string) (io.ReadCloser, error) {
	_, absent := os.Stat(name)
	onlyOnGitHub := inv.local == nil && inv.usesAPI() && (inv.Options.Config == "" || absent != nil)
	switch {
	case inv.Client != nil && (inv.request.DefaultBranchConfig || onlyOnGitHub):
		return inMemory(inv.Client.ReadFile(ctx, name))
	case inv.Options.Config != "" || inv.local == nil:
		return ingest.OpenPath(name)
	}
	f, err := ingest.OpenPath(filepath.Join(inv.local.Root(), name))
	if !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	return inMemory(inv.committedConfig(ctx))
}

// committedConfig reads the default config file from the commit HEAD, for a bare clone or a sparse
// checkout. It returns fs.ErrNotExist if there is none. If a partial clone lacks the file's
// contents, it asks GitHub.
func (inv *Invocation) committedConfig(ctx context.Context) ([]byte, error) {
	head, err := inv.local.Lookup(ctx, "HEAD")
	if err != nil {
		return nil, fs.ErrNotExist // the rules will say what is wrong with HEAD, if they need it
	}
	files, err := inv.local.Files(ctx, []history.FileRef{{Commit: head.Hash, Path: options.DefaultConfig}})
	if errors.Is(err, history.ErrNoContent) || err == nil && !files[0].IsRegular() {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	content, err := inv.local.Blob(ctx, files[0].Hash)
	switch {
	case !errors.Is(err, history.ErrNoContent):
		return content, err
	case inv.usesAPI():
		return inv.Client.ReadFile(ctx, options.DefaultConfig)
	}
	return nil, usage.Errorf("this partial clone lacks the contents of %s; run `git show HEAD:%[1]s` to fetch them, or give --config", options.DefaultConfig)
}

func inMemory(content []byte, err error) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(content)), err
}
