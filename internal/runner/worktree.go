package runner

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ScriptsThatUseTheWorkTree returns the benchmark's scripts that are run from the user's work tree and
// seem to load code from beside themselves. Such a script measures the same files at every commit, and
// so finds nothing. The paths are relative to the top of the work tree. It judges by the scripts' text,
// so it can be wrong either way. Call it after a run.
func (r *Runner) ScriptsThatUseTheWorkTree() (scripts []string) {
	paths := slices.Clone(r.config.Command)
	if r.program.origin == fromStartDir {
		paths = append(paths, r.program.inStartDir())
	}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			continue
		}
		resolved, err := realPath(path)
		if err != nil {
			continue
		}
		fromRoot, err := filepath.Rel(r.userRepo.root, resolved)
		if err == nil && filepath.IsLocal(fromRoot) && loadsFilesBesideItself(resolved) {
			scripts = append(scripts, fromRoot)
		}
	}
	return scripts
}

// loadsFilesBesideItself reports whether a shell, Python or JavaScript script seems to reach files
// by its own path, and not by its working folder. It is called about once a job, so its patterns are
// not compiled at start-up.
func loadsFilesBesideItself(path string) bool {
	var (
		changesToOwnFolder = regexp.MustCompile(`(?m)^[^#\n]*(?:\bcd\b.*(?:\$\{?0|BASH_SOURCE)|(?:sys\.path|chdir).*(?:__file__|__dirname))`)
		relativeJSImport   = regexp.MustCompile(`(?:require\(|\bfrom )['"]\.\.?/`)
		pythonUsesCwd      = regexp.MustCompile(`sys\.path.*(?:getcwd|cwd\(|['"]\.?['"])`)
		pythonImport       = regexp.MustCompile(`(?m)^\s*(?:from +\w+|import +[\w., ]+)`)
	)
	text := readScript(path)
	if changesToOwnFolder.MatchString(text) || relativeJSImport.MatchString(text) {
		return true
	}
	// Python looks for modules in the script's folder first, and not in the working folder.
	firstLine, _, _ := strings.Cut(text, "\n")
	if filepath.Ext(path) != ".py" && !strings.Contains(firstLine, "python") || pythonUsesCwd.MatchString(text) {
		return false
	}
	imports := strings.Join(pythonImport.FindAllString(text, -1), " ")
	return slices.ContainsFunc(strings.Fields(strings.ReplaceAll(imports, ",", " ")), func(word string) bool {
		topLevel, _, _ := strings.Cut(word, ".")
		module := filepath.Join(filepath.Dir(path), topLevel)
		return exists(module+".py") || exists(filepath.Join(module, "__init__.py"))
	})
}

// readScript returns the start of a regular text file, or "" for anything else.
func readScript(path string) string {
	const longest = 64 << 10
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, longest))
	if slices.Contains(start, 0) {
		return ""
	}
	return string(start)
}
