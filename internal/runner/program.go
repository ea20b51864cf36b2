package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// program decides which file a relative program path, such as ./bench.sh, stands for. That is
// the file in the start folder, so that one version of a script measures every commit, unless
// the build makes the file in the checkout.
type program struct {
	command  []string // nil for a script
	script   string   // without its first word, if that is relative
	relative string   // empty if the program's path is not relative
	startDir string

	origin string // one of the constants below, or empty before the first run
}

// Where a relative program came from.
const (
	fromStartDir = "from the folder where perfprune was started"
	fromBuild    = "as the build made it in each commit's checkout"
	fromCheckout = "from each commit's checkout"
)

// firstWord matches the first word of a script, after any comment lines, if the shell would take
// it literally. The three groups are its unquoted, single-quoted and double-quoted forms.
var firstWord = regexp.MustCompile(`^(?:\s*#.*\n)*\s*(?:([\pL\pN_./+@%,:-]+)|'([^']+)'|"([^"$\\` + "`" + `]+)")(?:$|[\s;&|<>])`)

// newProgram notes whether the command, or the script's first word, is a relative path, which must be
// resolved for each checkout.
func newProgram(config Config) (*program, error) {
	startDir, err := realPath(config.StartDir)
	if err != nil {
		return nil, err
	}
	isRelative := func(path string) bool { return strings.Contains(path, "/") && !filepath.IsAbs(path) }
	if len(config.Command) > 0 {
		if isRelative(config.Command[0]) {
			return &program{command: config.Command, relative: config.Command[0], startDir: startDir}, nil
		}
		return &program{command: config.Command}, nil
	}
	if match := firstWord.FindStringSubmatch(config.Script); match != nil {
		if word := cmp.Or(match[1:]...); isRelative(word) {
			end := strings.LastIndex(match[0], word) + len(word)
			if match[1] == "" {
				end++ // the closing quote
			}
			return &program{script: config.Script[end:], relative: word, startDir: startDir}, nil
		}
	}
	return &program{script: config.Script}, nil
}

// inStartDir returns the absolute path that the relative program has in the start folder.
func (p *program) inStartDir() string { return filepath.Join(p.startDir, p.relative) }

// inCheckout returns the paths in a checkout that the program's path can mean: from its top,
// where the build runs, and from the subfolder of root in which perfprune was started.
func (p *program) inCheckout(dir, root string) (paths []string) {
	if p.relative == "" {
		return nil
	}
	fromRoot, _ := filepath.Rel(root, p.inStartDir())
	for _, path := range []string{p.relative, fromRoot} {
		if filepath.IsLocal(path) {
			paths = append(paths, filepath.Join(dir, path))
		}
	}
	return paths
}

// commandLine returns what to run in a checkout, and notes where the program came from. It
// reports false if the build made the program for another commit but not for this one: a file of
// that name in the start folder would be a build of some other code.
func (p *program) commandLine(c *checkout) (argv []string, ok bool) {
	path := p.inStartDir()
	switch candidates := p.inCheckout(c.dir, c.userRepo.root); {
	case p.relative == "":
	case c.builtProgram != "":
		path, p.origin = c.builtProgram, fromBuild
	case p.origin == fromBuild:
		return nil, false
	case !exists(path) && slices.ContainsFunc(candidates, exists):
		path, p.origin = candidates[slices.IndexFunc(candidates, exists)], fromCheckout
	default:
		p.origin = fromStartDir
	}

	switch {
	case p.command == nil && p.relative == "":
		return shell(p.script), true
	case p.command == nil:
		return shell(ShellQuote(path) + p.script), true
	case p.relative == "":
		path = p.command[0]
	}
	// The shell searches the child's PATH, runs scripts that lack a #! line, and writes the
	// reason to the log if the program cannot be started.
	return slices.Concat(shell(`exec "$@"`), []string{"perfprune", path}, p.command[1:]), true
}

// anchoredScript returns the script with its first word written from $PERFPRUNE_ROOT, if that word
// was taken from the start folder. Otherwise it returns "".
func (p *program) anchoredScript(root string) string {
	if p.command != nil || p.origin != fromStartDir {
		return ""
	}
	fromRoot, _ := filepath.Rel(root, p.inStartDir())
	return `"$PERFPRUNE_ROOT"/` + ShellQuote(fromRoot) + p.script
}

func (p *program) describe() string {
	if p.origin == "" {
		return ""
	}
	return p.relative + ", " + p.origin
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
