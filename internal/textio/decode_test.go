package textio

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	xencoding "golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var savedAs = map[string]xencoding.Encoding{
	"UTF-8":          unicode.UTF8,
	"UTF-8 BOM":      unicode.UTF8BOM,
	"UTF-16LE":       unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF-16LE BOM":   unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"UTF-16BE":       unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"UTF-16BE BOM":   unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	"UTF-32LE":       utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
	"UTF-32LE BOM":   utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	"UTF-32BE":       utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
	"UTF-32BE BOM":   utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	"Windows-1252 €": charmap.Windows1252,
}

// eachEncoding passes a piece of text whose odd length, repeated, splits every kind of
// character across blocks.
func eachEncoding(t *testing.T, test func(t *testing.T, piece string, encode func(string) []byte)) {
	for name, encoding := range savedAs {
		t.Run(name, func(t *testing.T) {
			piece := "café € 🚀 ok\n"
			if encoding == charmap.Windows1252 {
				piece = "café € “ok”\n"
			}
			test(t, piece, func(text string) []byte {
				raw, err := encoding.NewEncoder().Bytes([]byte(text))
				if err != nil {
					t.Fatal(err)
				}
				return raw
			})
		})
	}
}

func TestDecode(t *testing.T) {
	eachEncoding(t, func(t *testing.T, piece string, encode func(string) []byte) {
		for _, want := range []string{"", piece, strings.Repeat(piece, 40_000)} {
			got, err := io.ReadAll(Decode(iotest.HalfReader(bytes.NewReader(encode(want)))))
			if err != nil || string(got) != want {
				t.Errorf("got %.40q (%d bytes), %v; want %.40q (%d bytes)", got, len(got), err, want, len(want))
			}
		}
	})
}

func TestDecodeReportsAFailedRead(t *testing.T) {
	got, err := io.ReadAll(Decode(iotest.TimeoutReader(strings.NewReader("abc"))))
	if string(got) != "abc" || err == nil {
		t.Errorf("got %q, %v; want the text so far and an error", got, err)
	}
}

func TestCutKeepsTheEncoding(t *testing.T) {
	eachEncoding(t, func(t *testing.T, piece string, encode func(string) []byte) {
		size := int64(len(piece))
		spans := []Span{{0, size}, {2 * size, 9_000 * size}, {3 * size, 4 * size}, {9_999 * size, 10_000 * size}}
		var got bytes.Buffer
		if err := Cut(&got, bytes.NewReader(encode(strings.Repeat(piece, 10_000)+"end")), spans); err != nil {
			t.Fatal(err)
		}
		if want := encode(strings.Repeat(piece, 1_000) + "end"); !bytes.Equal(got.Bytes(), want) {
			t.Errorf("got %.40q (%d bytes), want %.40q (%d bytes)", got.Bytes(), got.Len(), want, len(want))
		}
	})
}
