//go:build install

package action

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// installer runs the install script as the steps of one job do.
type installer struct {
	t      *testing.T
	action string
	env    []string
}

func newInstaller(t *testing.T, action string, tools ...string) *installer {
	return &installer{t, action, []string{
		"PATH=" + pathWith(t, append(tools, installTools...)...),
		"RUNNER_TEMP=" + filepath.Dir(writeFile(t, filepath.Join(t.TempDir(), "a b", "file"), "")),
		"RUNNER_TOOL_CACHE=" + t.TempDir(), "GOROOT=" + t.TempDir(), "HOME=" + t.TempDir(),
	}}
}

func (i *installer) run(env ...string) outcome {
	t := i.t
	t.Helper()
	temp := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "sh", filepath.Join(i.action, "internal/action/install.sh"))
	cmd.Dir = i.action
	cmd.Env = append(append(i.env, "GITHUB_OUTPUT="+temp+"/output", "GITHUB_STEP_SUMMARY="+temp+"/summary"), env...)
	log, err := cmd.CombinedOutput()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{
		t: t, status: cmd.ProcessState.ExitCode(), log: string(log),
		summary: readFile(t, temp+"/summary"), outputs: parseOutputs(t, readFile(t, temp+"/output")),
	}
}

// wantProgram checks that the script has installed a program of that version.
func (o outcome) wantProgram(version string) {
	o.t.Helper()
	o.wantStatus(0)
	if got := output(o.t, exec.Command(o.outputs["binary"], "version")); got != "perfprune "+version {
		o.t.Errorf("the installed program says %q, want version %s", got, version)
	}
}

// wantRefusal checks that the script has failed with nothing installed, and has said why twice.
func (o outcome) wantRefusal(status int, why ...string) {
	o.t.Helper()
	o.wantStatus(status)
	o.wantOutputs(with{"binary": ""})
	wantText(o.t, o.log, append(why, "::error ")...)
	wantText(o.t, o.summary, why...)
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, stderr.String())
	}
	return strings.TrimSpace(string(out))
}

func programSaying(version string) string { return "#!/bin/sh\necho 'perfprune " + version + "'\n" }

func TestInstallPrefersTheGivenBinary(t *testing.T) {
	r := newRelease(t, programSaying(testVersion))
	i := newInstaller(t, r.action, "curl", "sha256sum")
	path := writeFile(t, filepath.Join(r.action, "my tools", "perfprune"), programSaying("own"))
	i.run("INPUT_MIRROR="+r.url, "INPUT_BINARY="+path).wantProgram("own")
	i.run("INPUT_BINARY=my tools/perfprune").wantProgram("own")
	writeFile(t, filepath.Join(r.action, "perfprune"), programSaying("checkout"))
	i.run("INPUT_BINARY=perfprune").wantProgram("checkout")
	i.run("INPUT_BINARY=perfprune", i.env[0]+":"+filepath.Dir(path)).wantProgram("own")
}

func TestInstallRefusesAWrongBinary(t *testing.T) {
	i := newInstaller(t, copyAction(t, ""))
	i.run("INPUT_BINARY=absent").wantRefusal(2, "absent is neither a file nor a command")
	i.run("INPUT_BINARY="+writeFile(t, t.TempDir()+"/plain", "text")).wantRefusal(2, "chmod +x")
	i.run("INPUT_BINARY="+writeFile(t, t.TempDir()+"/foreign", "#!/absent\n")).wantRefusal(3, "does not run on")
	if o := i.run("INPUT_BINARY=a\n::add-mask::b ##[error]c"); strings.Count(o.log, "\n") != 1 || strings.Contains(o.log, "##[") {
		t.Errorf("an input acts as a command:\n%s", o.log)
	}
}

func TestInstallDownloadsWithWhicheverToolsThereAre(t *testing.T) {
	r := newRelease(t, programSaying(testVersion))
	for _, tools := range [][]string{{"curl", "sha256sum"}, {"wget", "shasum"}, {"wget", "openssl"}} {
		newInstaller(t, r.action, tools...).run("INPUT_MIRROR=" + r.url + "/").wantProgram(testVersion)
	}
	for _, tools := range [][]string{{"curl"}, {"sha256sum"}} {
		newInstaller(t, r.action, tools...).run("INPUT_MIRROR="+r.url).wantRefusal(3, "needs curl or wget")
	}
}

func TestInstallDownloadsOncePerJob(t *testing.T) {
	r := newRelease(t, programSaying(testVersion))
	i := newInstaller(t, r.action, "curl", "sha256sum")
	i.run("INPUT_MIRROR=" + r.url).wantProgram(testVersion)
	if err := os.Remove(r.archive); err != nil {
		t.Fatal(err)
	}
	i.run("INPUT_MIRROR=" + r.url).wantProgram(testVersion)
}

func TestInstallStopsAtAWrongChecksum(t *testing.T) {
	r := newRelease(t, programSaying(testVersion))
	genuine := readFile(t, r.archive)
	writeFile(t, r.archive, archiveOf(t, programSaying("forged")))
	i := newInstaller(t, r.action, "curl", "sha256sum", "go")
	o := i.run("INPUT_MIRROR=" + r.url)
	if o.wantRefusal(3, "has the SHA-256"); strings.Contains(o.log, "forged") || strings.Contains(o.log, "from source") {
		t.Errorf("the script went on:\n%s", o.log)
	}
	writeFile(t, r.archive, genuine)
	i.run("INPUT_MIRROR=" + r.url).wantProgram(testVersion)
}

func TestInstallWithoutGoSaysWhatToDo(t *testing.T) {
	const remedy = "uses: actions/setup-go"
	newInstaller(t, copyAction(t, readFile(t, "release.txt"))).run().wantRefusal(3, "not a release", remedy)
	newInstaller(t, copyAction(t, "version v1.0.0\r\n")).run().wantRefusal(3, "v1.0.0 has no binary for "+runtime.GOOS+"_"+runtime.GOARCH, remedy)

	r := newRelease(t, programSaying(testVersion))
	for _, tool := range []string{"curl", "wget"} {
		mirror := strings.Replace(r.url, "://", "://user:hunter2@", 1) + "/wrong"
		o := newInstaller(t, r.action, tool, "sha256sum").run("INPUT_MIRROR=" + mirror)
		if o.wantRefusal(3, "could not be downloaded", remedy); strings.Contains(o.log+o.summary, "hunter2") {
			t.Errorf("the mirror's password is shown:\n%s", o.log)
		}
	}
}

// goOfVersion stands in for a go command. The program that it builds gives that version as its own.
func goOfVersion(version string) string {
	return `#!/bin/sh
[ "$1" != version ] || { echo 'go version go` + version + ` linux/amd64'; exit; }
while [ "$1" != -o ]; do shift; done
printf '#!/bin/sh\necho perfprune ` + version + `\n' >"$2" && chmod +x "$2"
`
}

func TestInstallBuildsWithAGoThatIsNewEnough(t *testing.T) {
	for _, test := range []struct{ onPath, cached, want string }{
		{"1.19.8", "1.9.7 1.26.2", "1.26.2"},
		{"1.22.1", "1.26.0", "1.26.0"},
		{"1.26.1", "1.27.0", "1.26.1"},
		{"1.27rc1", "1.26.0", "1.27rc1"},
		{"1.26rc1", "1.26.2", "1.26.2"},
		{"1.20", "1.24.10 1.24.9", "1.24.10"},
		{"1.23.0", "1.22.5", "1.23.0"},
		{"1.19.8", "1.20.14", ""},
	} {
		i, cache, bin := newInstaller(t, copyAction(t, ""), "chmod"), t.TempDir(), t.TempDir()
		writeFile(t, bin+"/go", goOfVersion(test.onPath))
		for version := range strings.FieldsSeq(test.cached) {
			writeFile(t, cache+"/go/"+version+"/x64/bin/go", goOfVersion(version))
		}
		o := i.run(i.env[0]+":"+bin, "RUNNER_TOOL_CACHE="+cache)
		if test.want == "" {
			o.wantRefusal(3, "no Go 1.21 or later")
		} else {
			o.wantProgram(test.want)
		}
	}
}
