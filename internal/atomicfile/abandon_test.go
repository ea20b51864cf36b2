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
	wantEmpty := func() {
		if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
			t.Errorf("the folder holds %v (%v)", entries, err)
		}
	}
	inProgress := Write(filepath.Join(dir, "first"), func(io.Writer) error {
		AbandonAll()
		wantEmpty()
		return nil
	})
	later := Write(filepath.Join(dir, "second"), func(io.Writer) error { return nil })
	if inProgress == nil || later == nil {
		t.Errorf("the writes returned %v and %v", inProgress, later)
	}
	wantEmpty()
}
