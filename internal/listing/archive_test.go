package listing

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/perfprune/perfprune/internal/usage"
)

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func zipped(namesAndTexts ...string) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(namesAndTexts); i += 2 {
		w, _ := archive.Create(namesAndTexts[i])
		_, _ = io.WriteString(w, namesAndTexts[i+1])
	}
	_ = archive.Close()
	return packed.String()
}

func TestZipOfARunListsEachEntryOnce(t *testing.T) {
	const first, second = "3f2a9c1 a\nb81c0de b\n3f2a9c1 a\n", "c47e15a c\n"
	for name, archive := range map[string]string{
		"job and steps": zipped("bench/2_List.txt", first, "0_bench.txt", first+second, "bench/3_More.txt", second),
		"only steps":    zipped("bench/10_More.txt", second, "bench/2_List.txt", first, "bench/system.txt", "Waiting"),
		"matrix":        zipped("0_bench (x86).txt", first, "1_bench (arm).txt", first+second),
	} {
		l := mustRead(t, archive)
		if got, want := names(l), "3f2a9c1 b81c0de 3f2a9c1 c47e15a"; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
		var out bytes.Buffer
		if err := l.Rewrite(&out, strings.NewReader(archive), verdicts(l, func(int) bool { return false })); !usage.Is(err) || out.Len() > 0 {
			t.Errorf("%s: Rewrite wrote %d bytes and returned %v", name, out.Len(), err)
		}
	}
}

func TestGzipStaysGzip(t *testing.T) {
	r, err := gzip.NewReader(strings.NewReader(rewrite(t, gzipped("3f2a9c1 a\nb81c0de b\n"), "3f2a9c1")))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(r); string(text) != "b81c0de b\n" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestFailedReadIsNoMistakeOfTheUser(t *testing.T) {
	failure := errors.New("disk failed")
	for _, start := range []string{"", "3f2a9c1 a\n", `[{"sha": `, "commit\n3f2a9c1\n", gzipped("3f2a9c1 a")[:15], "PK\x03\x04"} {
		_, err := Read(context.Background(), io.MultiReader(strings.NewReader(start), iotest.ErrReader(failure)), clock)
		if !errors.Is(err, failure) || usage.Is(err) {
			t.Errorf("%q: got %v", start, err)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	sparse, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sparse.Close() })
	if err := sparse.Truncate(2<<30 + 1); err != nil {
		t.Fatal(err)
	}
	var declared bytes.Buffer
	archive := zip.NewWriter(&declared)
	if _, err := archive.CreateRaw(&zip.FileHeader{Name: "log", UncompressedSize64: 2<<30 + 1}); err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	for name, r := range map[string]io.Reader{"file": sparse, "zip": &declared} {
		if _, err := Read(context.Background(), r, clock); !usage.Is(err) || !strings.Contains(err.Error(), "limit of 2 GiB") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTooManyEntries(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a million entries")
	}
	if _, err := read(strings.Repeat("3f2a9c1\n", 1_100_000)); !usage.Is(err) || !strings.Contains(err.Error(), "1,000,000 entries") {
		t.Errorf("got %v", err)
	}
}
