package pack

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

// deflate compresses text, and adds bytes as the rest of a pack would.
func deflate(text string, level int) []byte {
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, level)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return append(out.Bytes(), make([]byte, 16)...)
}

func peek(deflated []byte, size int) (start []byte, ok bool) {
	var p peeker
	if !p.start(deflated) {
		return nil, false
	}
	return p.inflate(make([]byte, 0, size), "committer "), true
}

// randomCommit returns a commit's fields up to the committer, and a message. Some bytes of the names
// are rare, so that they get long codes, and some repeat, so that they give long matches.
func randomCommit(random *rand.Rand) (fields, message string) {
	text := func(size int) string {
		b := make([]byte, size)
		for i := range b {
			b[i] = byte(' ' + min(random.ExpFloat64()*20, 223))
		}
		return string(b)
	}
	hash := func() string { return fmt.Sprintf("%016x%016x%08x", random.Uint64(), random.Uint64(), random.Uint32()) }
	fields = "tree " + hash() + "\n"
	for range random.IntN(4) {
		fields += "parent " + hash() + "\n"
	}
	who := text(random.IntN(40)) + strings.Repeat("x", random.IntN(2)*random.IntN(300)) + " <a@example.com> 1700000000 +0000\n"
	return fields + "author " + who + "committer " + who, "\n" + text(300+random.IntN(5000))
}

func TestPeekingGivesTheStartOfACommit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		fields, message := randomCommit(random)
		whole := fields + message
		deflated := deflate(whole, []int{flate.HuffmanOnly, flate.BestSpeed, flate.BestCompression}[random.IntN(3)])
		if got, ok := peek(deflated, 1024); !ok || !strings.HasPrefix(whole, string(got)) || len(got) < len(fields) {
			t.Fatalf("got %q, %v of %q", got, ok, whole)
		}
		// Where the input or the room ends early, it must not make anything up.
		cut, size := random.IntN(400), random.IntN(400)
		if got, _ := peek(deflated[:min(cut, len(deflated))], size); !strings.HasPrefix(whole, string(got)) || len(got) > size {
			t.Fatalf("from %d bytes into %d: got %q of %q", cut, size, got, whole)
		}
	}
	if got, ok := peek(deflate("tree 1234", flate.NoCompression), 1024); ok {
		t.Errorf("got %q from a stored block", got)
	}
}

func FuzzPeek(f *testing.F) {
	fields, message := randomCommit(rand.New(rand.NewPCG(3, 4)))
	f.Add(deflate(fields+message[:200], flate.BestCompression))
	f.Fuzz(func(t *testing.T, deflated []byte) {
		got, _ := peek(deflated, 1024)
		want, _ := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(deflated)), 1024))
		if n := min(len(got), len(want)); !bytes.Equal(got[:n], want[:n]) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
