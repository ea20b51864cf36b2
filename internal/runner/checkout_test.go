package runner

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestBuildsRunWhenAnotherCommitWasBuiltSince(t *testing.T) {
	t.Parallel()
	p := newProject(t, 6)
	r := p.open(Config{
		Build:  `cat number >>"$NOTES/builds"; cp number "$NOTES/installed"; mkdir -p build; cat number >>build/seen`,
		Script: `cat "$NOTES/installed"; grep -c "$(cat number)" build/seen`,
	})
	// The second word counts this commit's builds in its checkout. Commit 0 is used often enough
	// to keep its own.
	for _, want := range []string{"0 1", "1 1", "1 1", "0 2", "2 1", "3 1", "0 3", "4 1", "5 1", "0 4"} {
		expect(t, r, p.commits[want[0]-'0'], want)
	}
	if got := wordsIn(t, p.notes+"/builds"); got != "0 1 0 2 3 0 4 5 0" {
		t.Errorf("built %s", got)
	}
	if folders, _ := filepath.Glob(p.tmp + "/*/checkout-*"); len(folders) != maxCheckouts {
		t.Errorf("checkouts: %v", folders)
	}
}

func TestAFailedBuildMayHaveInstalledSomething(t *testing.T) {
	t.Parallel()
	p := newProject(t, 2)
	r := p.open(Config{Build: `cp number "$NOTES/installed"; grep 0 number`, Script: `cat "$NOTES/installed"`})
	expect(t, r, p.commits[0], "0")
	if got, err := r.Run(t.Context(), p.commits[1]); err != nil || got.Status != measure.Failed {
		t.Errorf("got %+v, %v", got, err)
	}
	expect(t, r, p.commits[0], "0")
}

func TestABuildThatWorksOnlyOnceInAFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t, 2)
	r := p.open(Config{Build: "mkdir build; echo built >>number", Script: "cat number"})
	for _, n := range []int{0, 1, 0, 0} {
		expect(t, r, p.commits[n], fmt.Sprint(n, " built"))
	}
}

func TestAReusedCheckoutKeepsOnlyIgnoredFiles(t *testing.T) {
	t.Parallel()
	p := newProject(t, maxCheckouts+1)
	r := p.open(Config{Build: `mkdir -p build; touch "build/$(cat number)" "made-$(cat number)"`, Script: `echo build/* made-*; [ ! -e "$NOTES/fail" ]`})
	for _, commit := range p.commits[:maxCheckouts] {
		run(t, r, commit)
	}
	r.checkouts[0].written = time.Now().Add(-time.Minute)
	expect(t, r, p.commits[4], "build/0 build/4 made-4")

	write(t, p.notes+"/fail", "")
	run(t, r, p.commits[4])
	if got := run(t, r, p.commits[4]).Tail; got != "build/4 made-4" {
		t.Errorf("the retry of a failure saw %s", got)
	}
}

func TestEachRunSeesTheCommitsTrueFiles(t *testing.T) {
	t.Parallel()
	testkit.SkipIfShort(t)
	p := newProject(t, 2)
	for damage, builds := range map[string]int{
		"true":                  1,
		"git status >/dev/null": 1,
		"echo x >>build/cache":  1,
		"mkdir empty":           1,
		"mkdir -p a/b; mkdir a/c; touch a/b/file ':(odd)*'": 1,
		"git clone -q \"$PERFPRUNE_ROOT\" nested":           1,
		"rmdir build/empty":                                 3,
		"touch extra":                                       1,
		"echo 7 >number":                                    3,
		"rm number":                                         3,
		"rm number; mkdir number":                           3,
		"chmod +x number":                                   3,
		"echo 7 >build/product":                             3,
		"rm -r build":                                       3,
		"rm -rf .git":                                       3,
		"git checkout -q HEAD~":                             3,
		"echo junk >.git/index; rm number":                  3,
		`rm -rf "$PWD"`:                                     3,
		`rm -r sub; ln -s "$PERFPRUNE_ROOT/sub"`:            3,
	} {
		write(t, p.notes+"/builds", "")
		r := p.open(Config{
			Build:  `printf x >>"$NOTES/builds"; mkdir -p build/empty; [ -e build/product ] || cp number build/product`,
			Script: `cat number build/product; git rev-parse HEAD; git status --short; ` + damage,
		})
		for range 3 {
			expect(t, r, p.commits[1], "1 1 "+p.commits[1])
		}
		if got := len(wordsIn(t, p.notes+"/builds")); got != builds || !exists(p.clone+"/sub/file") {
			t.Errorf("%s: %d builds, want %d", damage, got, builds)
		}
	}
}

func TestARunsIgnoredFilesStay(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	r := p.open(Config{Script: `mkdir -p build/empty venv/empty; echo '*' >venv/.gitignore; mkdir sub/new; echo x >>build/runs
		[ ! -e "$NOTES/again" ] || ls -d build/old venv/old; mkdir -p build/old venv/old; touch "$NOTES/again"; cat build/runs`})
	expect(t, r, p.commits[0], "x")
	expect(t, r, p.commits[0], "build/old venv/old x x")
	expect(t, r, p.commits[0], "build/old venv/old x x x")
}

func TestRelativePrograms(t *testing.T) {
	t.Parallel()
	p := newProject(t, 2)
	write(t, p.clone+"/bench.sh", `echo my script "$@"; cat number`)
	write(t, p.clone+"/sub/it's here.sh", "echo in sub")
	write(t, p.clone+"/build/bench", "echo stale")
	const build = `mkdir -p build; echo "echo built $(cat number)" >build/bench; chmod +x build/bench`
	for _, c := range []struct {
		config        Config
		want, program string
	}{
		{Config{Command: []string{"./bench.sh", "a"}}, "my script a 0", "./bench.sh, " + fromStartDir},
		{Config{Command: []string{"./bench.sh"}, Build: "chmod 700 bench.sh"}, "my script 0", "./bench.sh, " + fromStartDir},
		{Config{Script: "# how/why\n ./bench.sh b|cat\necho done"}, "my script b 0 done", "./bench.sh, " + fromStartDir},
		{Config{Script: `"./it's here.sh"`, StartDir: p.clone + "/sub"}, "in sub", "./it's here.sh, " + fromStartDir},
		{Config{Command: []string{"build/bench"}, Build: build}, "built 0", "build/bench, " + fromBuild},
		{Config{Script: "./build/bench", Build: "cd sub;" + strings.Replace(build, "number", "../number", 1), StartDir: p.clone + "/sub"}, "built 0", "./build/bench, " + fromBuild},
		{Config{Command: []string{"./bench.sh"}, Repo: p.origin.Dir, StartDir: p.notes}, "committed script", "./bench.sh, " + fromCheckout},
		{Config{Command: []string{"sh", "./bench.sh"}}, "committed script", ""},
		{Config{Script: "A=b/c printenv A"}, "b/c", ""},
	} {
		r := p.open(c.config)
		expect(t, r, p.commits[0], c.want)
		expect(t, r, p.commits[0], c.want)
		if r.Program() != c.program {
			t.Errorf("%+v: the program is %q", c.config, r.Program())
		}
		if c.config.Script != "" && c.config.StartDir == "" {
			c.config.Command, c.config.Script = r.ScriptCommand(), ""
			expect(t, p.open(c.config), p.commits[0], c.want)
		}
	}

	r := p.open(Config{Command: []string{"build/bench"}, Build: "grep 1 number || exit 0; " + build})
	expect(t, r, p.commits[1], "built 1")
	if got := run(t, r, p.commits[0]); got.Status != measure.Skipped {
		t.Errorf("a commit whose build makes no program: %+v", got)
	}
}

func TestTheUsersRepositoryIsUntouched(t *testing.T) {
	t.Parallel()
	testkit.SkipIfShort(t)
	for _, flags := range [][]string{nil, {"--filter=blob:none"}, {"--filter=tree:0"}, {"--depth=2"}, {"--sparse"}} {
		p := newProject(t, 3, flags...)
		testkit.Git(t, p.clone, "tag", "-am", "Release", "v1", p.commits[1])
		write(t, p.clone+"/number", "edited")
		write(t, p.clone+"/.git/hooks/post-checkout", "#!/bin/sh\ntouch \"$NOTES/hook\"")
		write(t, p.notes+"/gitconfig", "[core]\nhooksPath = "+p.clone+"/.git/hooks\n")
		scan := func() stamps {
			all := (&checkout{dir: p.clone}).scan()
			maps.Copy(all, (&checkout{dir: p.clone + "/.git"}).scan())
			return all
		}
		before := scan()

		r := p.open(Config{
			Script: "cat number sub/file; git describe --abbrev=0; git log --oneline >/dev/null; git tag -f mine >/dev/null; git rm -q number",
			Environ: []string{
				"GIT_DIR=" + p.clone + "/.git", "GIT_WORK_TREE=" + p.clone, "GIT_INDEX_FILE=" + p.clone + "/.git/index",
				"GIT_CONFIG_GLOBAL=" + p.notes + "/gitconfig",
			},
		})
		expect(t, r, p.commits[1], "1 v1")
		expect(t, r, p.commits[2], "2 v1")
		if !maps.Equal(before, scan()) || exists(p.notes+"/hook") {
			t.Errorf("%v: the clone changed, or its hook ran", flags)
		}
	}
}

func TestALinkedWorktree(t *testing.T) {
	t.Parallel()
	p := newProject(t, 2)
	testkit.Git(t, p.clone, "worktree", "add", "-q", "--detach", p.notes+"/linked")
	r := p.open(Config{Script: `echo "$(cat number) $PERFPRUNE_ROOT"`, Repo: p.notes + "/linked/sub"})
	expect(t, r, p.commits[0], "0 "+p.notes+"/linked")
}

func TestAMissingCommitSaysHowToGetIt(t *testing.T) {
	t.Parallel()
	shallow, full := newProject(t, 2, "--depth=1"), newProject(t, 1)
	for p, want := range map[*project]string{shallow: "git fetch --unshallow", full: "git fetch origin "} {
		commit := map[*project]string{shallow: shallow.commits[0], full: shallow.commits[1]}[p]
		if _, err := p.open(Config{Script: "true"}).Prepare(t.Context(), commit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCredentialsInTheRemotesURLStayOutOfTheCheckout(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	testkit.Git(t, p.clone, "remote", "set-url", "origin", "http://me:secret@127.0.0.1:9/o/r")
	expect(t, p.open(Config{Script: "git remote get-url origin"}), p.commits[0], "http://127.0.0.1:9/o/r")
}

func TestAPrivateRemoteIsReadWithTheToken(t *testing.T) {
	t.Parallel()
	p := newProject(t, 2, "--filter=blob:none")
	server := fakegithub.New(t, p.origin.Dir, fakegithub.Options{Private: true})
	testkit.Git(t, p.clone, "remote", "set-url", "origin", server.URL+"/"+server.Repository)
	open := func(serverURL string) *Runner {
		return p.open(Config{
			Script:  "cat number; env | cat - .git/config | grep -i -e authorization -e workflow-token || true",
			Environ: []string{"GH_TOKEN=" + fakegithub.Token, "GITHUB_SERVER_URL=" + serverURL},
		})
	}
	expect(t, open(server.URL), p.commits[0], "0")
	if _, err := open("http://127.0.0.1:9").Prepare(t.Context(), p.commits[0]); err == nil {
		t.Error("the token was sent to a server that is not the configured one")
	}
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	testkit.SkipIfShort(t)
	p := newProject(t, 1)
	// app has lib at a relative URL, and lib has deep.
	remotes := p.notes + "/remotes"
	commit := func(repo, number, submodule, pinned string) string {
		dir := remotes + "/" + repo
		write(t, dir+"/number", number+"\n")
		testkit.Git(t, dir, "init", "-q")
		os.Remove(dir + "/.gitmodules")
		if submodule != "" {
			write(t, dir+"/.gitmodules", fmt.Sprintf("[submodule %q]\npath = the %[1]s\nurl = ../%[1]s\n", submodule))
		}
		testkit.Git(t, dir, "add", "-A")
		if submodule != "" {
			testkit.Git(t, dir, "update-index", "--add", "--cacheinfo", "160000,"+pinned+",the "+submodule)
		}
		testkit.Git(t, dir, "commit", "-qm", "Change")
		return testkit.Git(t, dir, "rev-parse", "HEAD")
	}
	deep := commit("deep", "deep", "", "")
	lost := commit("app", "lost", "lib", strings.Repeat("1", 40))
	without := commit("app", "without", "", "")
	var commits []string
	for n := range maxCheckouts + 1 {
		commits = append(commits, commit("app", "app", "lib", commit("lib", strconv.Itoa(n), "deep", deep)))
	}
	const script = `cat number "the lib/number" "the lib/the deep/number" 2>/dev/null || true; echo 9 >"the lib/number" || true`

	testkit.Git(t, p.notes, "clone", "-q", remotes+"/app", "plain")
	r := p.open(Config{Script: script, Repo: p.notes + "/plain"})
	for _, n := range []int{0, 0, 1, 2, 3, 4} {
		expect(t, r, commits[n], fmt.Sprint("app ", n, " deep"))
	}
	expect(t, r, without, "without")
	if got := run(t, r, lost); got.Status != measure.Skipped || !strings.Contains(got.Reason, "the lib") {
		t.Errorf("a pinned commit that is gone: %+v", got)
	}

	testkit.Git(t, p.notes, "-c", "protocol.file.allow=always", "clone", "-q", "--recurse-submodules", remotes+"/app", "recursive")
	if err := os.RemoveAll(remotes); err != nil {
		t.Fatal(err)
	}
	expect(t, p.open(Config{Script: script, Repo: p.notes + "/recursive"}), commits[1], "app 1 deep")
	_, err := p.open(Config{Script: script, Repo: p.notes + "/plain"}).Prepare(t.Context(), commits[1])
	if err == nil || !strings.Contains(err.Error(), "git submodule update") {
		t.Errorf("a remote that is down: %v", err)
	}
}

func TestResolveURL(t *testing.T) {
	for _, c := range [][3]string{
		{"https://host/o/r.git", "../lib.git", "https://host/o/lib.git"},
		{"https://host/o/r/", "../../p/lib", "https://host/p/lib"},
		{"git@host:o/r", "../../p/lib", "git@host:p/lib"},
		{"/srv/r", "./lib", "/srv/r/lib"},
		{"/srv/r", "../../../../lib", "lib"},
		{"/srv/r", "https://host/lib", "https://host/lib"},
	} {
		if got := resolveURL(c[0], c[1]); got != c[2] {
			t.Errorf("%s from %s is %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

// BenchmarkOverhead alternates two commits of 20,000 files with a benchmark that does nothing.
func BenchmarkOverhead(b *testing.B) {
	p := newProject(b, 1)
	var files []testkit.Option
	for n := range 20000 {
		files = append(files, testkit.Write(fmt.Sprintf("src/%d/%d.go", n/20, n), strconv.Itoa(n)))
	}
	commits := []string{p.origin.Commit("Add files", files...).String(), p.origin.Commit("Add one").String()}
	for name, build := range map[string]string{"without a build": "", "with a build": "true"} {
		b.Run(name, func(b *testing.B) {
			r := p.open(Config{Command: []string{"true"}, Build: build, Repo: p.origin.Dir})
			run(b, r, commits[0])
			run(b, r, commits[1])
			for n := 0; b.Loop(); n++ {
				run(b, r, commits[n%2])
			}
		})
	}
}
