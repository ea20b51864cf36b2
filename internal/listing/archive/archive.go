// Package archive opens the zip or gzip that a listing may come in, and enforces the limit of 2
// GiB on its content. It imports no other package under listing.
package archive

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"

	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

const gzipMagic = "\x1f\x8b"

// Each calls read once for each file in r: every member of a zip, the decompressed content of a
// gzip, or else r itself. It stops at the first error and returns it. A damaged archive, an
// unsupported one such as tar, and content over 2 GiB are usage errors.
func Each(ctx context.Context, r io.Reader, read func(io.Reader) error) (isZip bool, err error) {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
			return false, errTooLarge
		}
	}
	limit := &limiter{ctx: ctx}
	in := bufio.NewReader(&stickyReader{in: r})
	var content io.Reader = in
	switch {
	case hasMagic(in, 0, "PK\x03\x04") || hasMagic(in, 0, "PK\x05\x06"):
		return true, readZip(in, limit, read)
	case hasMagic(in, 0, gzipMagic):
		content, err = gunzipWithinLimit(ctx, in)
		if err != nil {
			return false, err
		}
	}
	return false, readPlain(limit.wrap(content), read)
}

// readPlain passes r to read. It returns a usage error instead if r starts like an archive, which
// would otherwise be misread as text.
func readPlain(r io.Reader, read func(io.Reader) error) error {
	in := bufio.NewReader(&stickyReader{in: r})
	for _, packed := range []struct {
		offset      int
		magic, name string
	}{
		{257, "ustar\x00", "a tar archive"},
		{257, "ustar  \x00", "a tar archive"},
		{0, "\x28\xb5\x2f\xfd", "compressed with zstd"},
		{0, "\xfd7zXZ\x00", "compressed with xz"},
		{4, "1AY&SY", "compressed with bzip2"},
		{0, gzipMagic, "compressed twice"},
		{0, "PK\x03\x04", "compressed twice"},
	} {
		if hasMagic(in, packed.offset, packed.magic) {
			return usage.Errorf("the listing is %s; unpack it first, as only one zip or gzip is opened", packed.name)
		}
	}
	return read(in)
}

func hasMagic(in *bufio.Reader, offset int, magic string) bool {
	head, _ := in.Peek(offset + len(magic)) // the next read meets the error again
	return len(head) > offset && string(head[offset:]) == magic
}

// stickyReader returns its first error again on every later read. Without it, an error that
// bufio's Peek meets would be lost.
type stickyReader struct {
	in  io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.in.Read(p)
	}
	return n, s.err
}

// gunzipWithinLimit returns a reader of a gzip's content. It returns errTooLarge at once if the
// first 8 MiB alone expand past the limit, because parsing 2 GiB only to refuse it is slow. The
// caller must still limit the rest.
func gunzipWithinLimit(ctx context.Context, in io.Reader) (io.Reader, error) {
	const probeSize = 8 << 20
	probe, err := io.ReadAll(io.LimitReader(in, probeSize))
	if err != nil {
		return nil, err
	}
	if textio.GzipExceeds(&limiter{ctx: ctx, in: bytes.NewReader(probe)}, int64(len(probe)), maxBytes) {
		return nil, errTooLarge
	}
	packed := &stickyReader{in: io.MultiReader(bytes.NewReader(probe), in)}
	content, err := gzip.NewReader(packed)
	result := &decompressor{content, packed}
	return result, result.classify(err)
}

// decompressor wraps a reader of decompressed content, so that corrupt data becomes a usage error.
type decompressor struct {
	content io.Reader
	packed  *stickyReader
}

func (u *decompressor) Read(p []byte) (int, error) {
	n, err := u.content.Read(p)
	if errors.Is(err, io.EOF) {
		return n, err
	}
	return n, u.classify(err)
}

// classify turns an error from decompressing into a usage error that says the archive is damaged.
// If reading the compressed input itself failed, it returns err unchanged.
func (u *decompressor) classify(err error) error {
	if err == nil || u.packed != nil && u.packed.err != nil && !errors.Is(u.packed.err, io.EOF) {
		return err
	}
	return damagedError(err)
}

func damagedError(err error) error {
	return usage.Errorf("the archive is damaged or cut short (%v); download it again", err)
}

// Filter passes the content of original through filter to w. If original is a gzip, so is the output.
// Unlike Each, it applies no size limit and opens no zip.
func Filter(w io.Writer, original io.Reader, filter func(io.Writer, io.Reader) error) error {
	in := bufio.NewReader(&stickyReader{in: original})
	if !hasMagic(in, 0, gzipMagic) {
		return filter(w, in)
	}
	content, err := gzip.NewReader(in)
	if err != nil {
		return err
	}
	packed := gzip.NewWriter(w)
	packed.Header = content.Header
	if err := filter(packed, content); err != nil {
		return err
	}
	return packed.Close()
}
