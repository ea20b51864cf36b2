package runner

import (
	"strings"
	"testing"
)

func TestScriptsThatUseTheWorkTree(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	write(t, p.clone+"/lib.py", "")
	write(t, p.clone+"/imports.py", "exit\nimport time\nfrom lib import parse\n")
	write(t, p.clone+"/list.py", "exit\nimport time,lib.parser\n")
	write(t, p.clone+"/standalone.py", "exit\nimport time\n")
	write(t, p.clone+"/mended.py", "exit\nsys.path.insert(0, os.getcwd())\nimport lib\n")
	write(t, p.clone+"/sub/moves.sh", `cd "$(dirname "$0")/.."`)
	write(t, p.clone+"/stays.sh", "# do not cd to $0\ncd .\necho import lib")
	write(t, p.clone+"/requires.js", "exit\nrequire('./lib')")
	write(t, p.notes+"/outside.sh", `cd "$(dirname "$0")"`)
	for _, c := range []struct {
		config Config
		want   string
	}{
		{Config{Command: []string{"./imports.py"}}, "imports.py"},
		{Config{Command: []string{"sh", p.clone + "/imports.py"}}, "imports.py"},
		{Config{Command: []string{"./list.py"}}, "list.py"},
		{Config{Script: "sub/moves.sh | cat"}, "sub/moves.sh"},
		{Config{Command: []string{"./requires.js"}}, "requires.js"},
		{Config{Command: []string{"./standalone.py", "imports.py", p.clone}}, ""},
		{Config{Command: []string{"./mended.py"}}, ""},
		{Config{Command: []string{"./stays.sh"}}, ""},
		{Config{Command: []string{p.notes + "/outside.sh"}}, ""},
	} {
		r := p.open(c.config)
		run(t, r, p.commits[0])
		if got := strings.Join(r.ScriptsThatUseTheWorkTree(), " "); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.config, got, c.want)
		}
	}
}
