//go:build install

package action

import (
	"debug/elf"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
)

var allTargets = flag.Bool("all-targets", false, "build the release for macOS too")

// TestInstallRealBuilds makes one release, since builds are slow, and installs it in every way.
func TestInstallRealBuilds(t *testing.T) {
	tree := copyTree(t)
	t.Run("source before any release, with Go from the tool cache", func(t *testing.T) {
		cache := t.TempDir()
		writeFile(t, cache+"/go/1.26.0/x64/bin/go", fmt.Sprintf("#!/bin/sh\nGOROOT='%s' exec '%[1]s/bin/go' \"$@\"\n", goEnv(t, "GOROOT")))
		writeFile(t, cache+"/go/1.26.1/foreign/bin/go", "#!/absent\n")
		o := newInstaller(t, tree).run(append(goCaches(t), "RUNNER_TOOL_CACHE="+cache, "GOOS=plan9", "GOFLAGS=-mod=vendor")...)
		o.wantProgram("(devel)")
	})

	t.Run("source before any release, with Go on PATH", func(t *testing.T) {
		newInstaller(t, tree, "go").run(goCaches(t)...).wantProgram("(devel)")
	})

	mirror := makeRelease(t, tree)
	t.Run("the action's download", func(t *testing.T) {
		o := newInstaller(t, tree, "curl", "sha256sum").run("INPUT_MIRROR=" + mirror)
		o.wantProgram(testVersion)
		wantMainJob(t, o.outputs["binary"])
	})
	t.Run("source when the download fails, with Go from GOROOT", func(t *testing.T) {
		o := newInstaller(t, tree, "curl", "sha256sum").run(append(goCaches(t), "INPUT_MIRROR="+mirror+"/wrong", "GOROOT="+goEnv(t, "GOROOT"))...)
		o.wantProgram(testVersion)
		wantText(t, o.log, "::warning ", "built from source")
	})
	t.Run("arm64 under qemu", func(t *testing.T) { installArm64(t, tree, mirror) })
	t.Run("go install", func(t *testing.T) { wantMainJob(t, goInstall(t, tree)) })
}

// copyTree returns a new repository whose one commit has this project's files.
func copyTree(t *testing.T) string {
	tree := t.TempDir()
	for name := range strings.SplitSeq(testkit.Git(t, "../..", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		if info, err := os.Stat("../../" + name); err == nil && info.Mode().IsRegular() {
			writeFile(t, filepath.Join(tree, name), readFile(t, "../../"+name))
		}
	}
	if config := filepath.Join(tree, ".goreleaser.yaml"); !*allTargets {
		writeFile(t, config, strings.Replace(readFile(t, config), "[linux, darwin]", "[linux]", 1))
	}
	writeFile(t, tree+"/internal/action/release.txt", "") // this may be the checkout of a release
	testkit.Git(t, tree, "init", "--quiet", "--initial-branch=main")
	testkit.Git(t, tree, "remote", "add", "origin", tree)
	testkit.Git(t, tree, "add", ".")
	testkit.Git(t, tree, "commit", "--quiet", "--message=Start")
	return tree
}

// makeRelease runs .ci/release, and returns the address of a mirror of what it built.
func makeRelease(t *testing.T, tree string) string {
	release := func(version string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), tree+"/.ci/release", version)
		cmd.Env = slices.Concat(os.Environ(), testkit.GitEnv, []string{"GOPROXY=off"})
		return cmd
	}
	output(t, release(testVersion))
	if changed := testkit.Git(t, tree, "diff", "--name-only", "main", testVersion); changed != "internal/action/release.txt" {
		t.Errorf("the tag differs from what was built in %q", changed)
	}
	for version, why := range map[string]string{testVersion: "exists", "1.2.4": "not a version", "": "not a version"} {
		out, _ := release(version).CombinedOutput() // the text says that it failed
		wantText(t, string(out), why)
	}
	check := exec.Command("sha256sum", "--check", "--strict")
	_, checksums, _ := strings.Cut(testkit.Git(t, tree, "show", testVersion+":internal/action/release.txt"), "\n")
	check.Dir, check.Stdin = tree+"/dist", strings.NewReader(checksums)
	checked := output(t, check)
	if wantText(t, checked, "linux_amd64.tar.gz: OK", "linux_arm64.tar.gz: OK"); *allTargets {
		wantText(t, checked, "darwin_amd64.tar.gz: OK", "darwin_arm64.tar.gz: OK")
	}
	server := httptest.NewServer(http.StripPrefix("/"+testVersion, http.FileServer(http.Dir(tree+"/dist"))))
	t.Cleanup(server.Close)
	return server.URL
}

// installArm64 has the script pick the archive for arm64. Its tar puts qemu in front of the program.
func installArm64(t *testing.T, tree, mirror string) {
	tools, programs := t.TempDir(), pathWith(t, "tar", "chmod", "qemu-aarch64-static")
	writeFile(t, tools+"/uname", "#!/bin/sh\ncase $1 in -m) echo aarch64 ;; *) echo Linux ;; esac\n")
	writeFile(t, tools+"/tar", fmt.Sprintf(`#!/bin/sh
%[1]s/tar "$@" && cd "$4" && mv perfprune perfprune.arm64 &&
printf '#!/bin/sh\nexec %[1]s/qemu-aarch64-static "$0.arm64" "$@"\n' >perfprune && %[1]s/chmod +x perfprune
`, programs))
	i := newInstaller(t, tree, "wget", "sha256sum")
	o := i.run("INPUT_MIRROR="+mirror, strings.Replace(i.env[0], "=", "="+tools+":", 1))
	o.wantProgram(testVersion)
	wantMainJob(t, o.outputs["binary"])

	program, err := elf.Open(o.outputs["binary"] + ".arm64")
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	if program.Machine != elf.EM_AARCH64 || program.Section(".interp") != nil {
		t.Errorf("the program is for %v, and must be a static one for arm64", program.Machine)
	}
}

// goInstall fetches the tag with git, into a module cache of its own, and returns the program.
func goInstall(t *testing.T, tree string) string {
	const module = "github.com/perfprune/perfprune"
	bin := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "go", "install", module+"/cmd/perfprune@latest")
	cmd.Dir = bin
	cmd.Env = append(os.Environ(),
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+tree+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
		"GOPRIVATE="+module, "GOPROXY=file://"+goEnv(t, "GOMODCACHE")+"/cache/download", "GOSUMDB=off",
		"GOBIN="+bin, "GOMODCACHE="+t.TempDir(),
		"CGO_ENABLED=0", "GOFLAGS=-modcacherw -trimpath", // as the release, so that its compiled packages serve
	)
	output(t, cmd)
	if got := output(t, exec.Command(bin+"/perfprune", "version")); got != "perfprune "+testVersion {
		t.Errorf("the program says %q, want version %s", got, testVersion)
	}
	return bin + "/perfprune"
}

// wantMainJob has a program prune a log, outside the checkout and with no git on PATH.
func wantMainJob(t *testing.T, program string) {
	p := newProject(t)
	cmd := exec.Command(program, "prune", p.write("nightly.log", p.listing()), "--repo", p.repo.Dir, "--format", "listing")
	cmd.Dir, cmd.Env = p.workspace, []string{}
	if got, want := output(t, cmd), p.repo.Git("log", "--format=%H %s", "v1.0.0..main"); got != want {
		t.Errorf("the queue is\n%s\nwant\n%s", got, want)
	}
}

func goEnv(t *testing.T, name string) string { return output(t, exec.Command("go", "env", name)) }

func goCaches(t *testing.T) []string {
	return []string{"GOCACHE=" + goEnv(t, "GOCACHE"), "GOMODCACHE=" + goEnv(t, "GOMODCACHE"), "GOPROXY=off"}
}
