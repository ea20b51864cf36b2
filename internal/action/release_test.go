//go:build act || install

package action

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// release is a copy of the action as a release tag has it, and a server of its archives.
type release struct {
	action, url string
	archive     string // the file that is served for this system
}

const testVersion = "v1.2.3"

func newRelease(t *testing.T, program string) release {
	name := fmt.Sprintf("perfprune_%s_%s_%s.tar.gz", testVersion[1:], runtime.GOOS, runtime.GOARCH)
	served, content := t.TempDir(), archiveOf(t, program)
	server := httptest.NewServer(http.FileServer(http.Dir(served)))
	t.Cleanup(server.Close)
	checksums := fmt.Sprintf("version %s\n%x  %s\n%064d  perfprune_1.2.3_plan9_mips.tar.gz\n", testVersion, sha256.Sum256([]byte(content)), name, 0)
	return release{copyAction(t, checksums), server.URL, writeFile(t, filepath.Join(served, testVersion, name), content)}
}

// copyAction returns a folder with the install script, and with that text as its release.txt.
func copyAction(t *testing.T, releaseText string) string {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "internal/action/install.sh"), readFile(t, "install.sh"))
	writeFile(t, filepath.Join(dir, "go.mod"), "module example\n\ngo 1.26.0\n")
	writeFile(t, filepath.Join(dir, "internal/action/release.txt"), releaseText)
	return dir
}

func archiveOf(t *testing.T, program string) string {
	var content strings.Builder
	zipped, _ := gzip.NewWriterLevel(&content, gzip.NoCompression) // the level is valid
	files := tar.NewWriter(zipped)
	err := files.WriteHeader(&tar.Header{Name: "perfprune", Mode: 0o755, Size: int64(len(program))})
	if err == nil {
		_, err = files.Write([]byte(program))
	}
	if err := errors.Join(err, files.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

// installTools are all that the install script needs, beside a way to download and one to hash.
var installTools = []string{"sh", "dirname", "uname", "tr", "sed", "cut", "mktemp", "mv", "rm", "tar", "gzip"}

// pathWith returns a PATH that has those programs and no other.
func pathWith(t *testing.T, programs ...string) string {
	dir := t.TempDir()
	for _, name := range programs {
		path, err := exec.LookPath(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(dir, name))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
