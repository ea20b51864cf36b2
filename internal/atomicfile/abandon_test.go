package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAbandonAllLeavesNothingBehind(t *testing.T) {
	t.Cleanup(func() { pending.abandoned = false })
	dir := t.TempDir()
	wantEmpty := func(io.Writer) error {
		if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
			t.Errorf("the folder holds %v (%v)", entries, err)
		}
		return nil
	}
	inProgress := Write(filepath.Join(dir, "first"), func(w io.Writer) error {
		AbandonAll()
		return wantEmpty(w)
	})
	later := Write(filepath.Join(dir, "second"), wantEmpty)
	if inProgress == nil || later == nil {
		t.Errorf("the writes returned %v and %v", inProgress, later)
	}
	_ = wantEmpty(nil)
}
