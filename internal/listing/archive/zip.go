package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

// readZip calls read for the members of a zip. A zip needs random access, so one of 8 MiB or more
// is first copied to a temporary file, which is deleted afterwards.
func readZip(in io.Reader, m *limiter, read func(io.Reader) error) error {
	const inMemory = 8 << 20
	in = &limiter{ctx: m.ctx, in: in}
	start, err := io.ReadAll(io.LimitReader(in, inMemory))
	if err != nil {
		return err
	}
	if len(start) < inMemory {
		return readMembers(bytes.NewReader(start), int64(len(start)), m, read)
	}
	spool, err := os.CreateTemp("", "perfprune-*.zip")
	if err != nil {
		return fmt.Errorf("creating a temporary file for the zip: %w", err)
	}
	_ = os.Remove(spool.Name()) // on Unix this works while it is open, so even a killed process leaves no file
	defer func() {
		_ = spool.Close() // nothing in it is needed any more
		_ = os.Remove(spool.Name())
	}()
	size, err := io.Copy(spool, io.MultiReader(bytes.NewReader(start), in))
	if err != nil {
		return err
	}
	return readMembers(spool, size, m, read)
}

func readMembers(r io.ReaderAt, size int64, m *limiter, read func(io.Reader) error) error {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return damagedError(err)
	}
	members := membersToRead(archive.File)
	if err := checkMembers(members); err != nil {
		return err
	}
	for _, member := range members {
		if err := readMember(member, m, read); err != nil {
			return fmt.Errorf("%q in the zip: %w", member.Name, err)
		}
	}
	return nil
}

// checkMembers returns a usage error if the zip is really an office document, such as .xlsx, or if
// the declared sizes of its members add up to more than maxBytes.
func checkMembers(members []*zip.File) error {
	var total uint64
	for _, member := range members {
		if member.Name == "[Content_Types].xml" || member.Name == "mimetype" {
			return usage.Errorf("the listing is an office document; save it as CSV or text")
		}
		total += min(member.UncompressedSize64, maxBytes+1)
		if total > maxBytes {
			return errTooLarge
		}
	}
	return nil
}

func readMember(member *zip.File, m *limiter, read func(io.Reader) error) error {
	content, err := member.Open()
	if err != nil {
		return damagedError(err)
	}
	defer func() { _ = content.Close() }() // it was only read
	return readPlain(m.wrap(&decompressor{content: content}), read)
}

// membersToRead returns the files of a zip in the order in which their lines were logged. It leaves
// out folders, macOS metadata and duplicates: an Actions archive has "0_job.txt" for a whole job,
// and sometimes the same lines again in "job/1_step.txt".
func membersToRead(all []*zip.File) []*zip.File {
	wholeJobs := map[string]bool{}
	for _, member := range all {
		if _, job, ok := cutOrdinal(member.Name); ok && !strings.Contains(job, "/") {
			wholeJobs[strings.TrimSuffix(job, ".txt")] = true
		}
	}
	members := slices.DeleteFunc(slices.Clone(all), func(member *zip.File) bool {
		return strings.HasSuffix(member.Name, "/") || strings.HasPrefix(member.Name, "__MACOSX/") ||
			wholeJobs[path.Dir(member.Name)]
	})
	slices.SortStableFunc(members, func(a, b *zip.File) int {
		first, _, _ := cutOrdinal(path.Base(a.Name))
		second, _, _ := cutOrdinal(path.Base(b.Name))
		return cmp.Or(cmp.Compare(path.Dir(a.Name), path.Dir(b.Name)), cmp.Compare(first, second))
	})
	return members
}

// cutOrdinal splits a name such as "3_build.txt" into 3 and "build.txt".
func cutOrdinal(name string) (ordinal int, rest string, ok bool) {
	digits, rest, found := strings.Cut(name, "_")
	ordinal, err := strconv.Atoi(digits)
	return ordinal, rest, found && err == nil
}
