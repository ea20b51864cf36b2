package textio

import (
	"io"

	"github.com/klauspost/compress/gzip"
)

// GzipExceeds reports whether size bytes of gzip data, which may be cut off, expand to more than
// limit bytes. Decompressing is much quicker than parsing, so this refuses an oversized input early.
// It reports false for data that is not gzip.
func GzipExceeds(compressed io.Reader, size, limit int64) bool {
	const maxDeflateRatio = 1032
	if size*maxDeflateRatio < limit {
		return false
	}
	content, err := gzip.NewReader(compressed)
	if err != nil {
		return false
	}
	expanded, _ := io.CopyN(io.Discard, content, limit+1) // damage shows when the content is read
	return expanded > limit
}
