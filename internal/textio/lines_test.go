package textio

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestLines(t *testing.T) {
	long := strings.Repeat("=", 3*maxLine)
	for name, test := range map[string]struct{ text, want string }{
		"empty":             {"", ""},
		"LF":                {"a\n\nb", "1:a 2: 3:b"},
		"CRLF":              {"a\r\n\r\nb\r\n", "1:a 2: 3:b"},
		"CRLF twice":        {"a\r\r\nb\r\r\n", "1:a 2:b"},
		"CR":                {"a\r\rb\r", "1:a 2: 3:b"},
		"progress bar":      {"1%\r50%\rdone\nb\n", "1:1% 1:50% 1:done 2:b"},
		"long line":         {"a\n" + long + "\r\nb", "1:a 2: 3:b"},
		"long last line":    {"a\n" + long, "1:a 2:"},
		"CRLF at the limit": {long[:maxLine-1] + "\r\nb", "1: 2:b"},
	} {
		var got []string
		var end int64
		for lines := NewLines(strings.NewReader(test.text)); lines.Next(); end = lines.Line().End {
			got = append(got, fmt.Sprintf("%d:%.9s", lines.Line().Number, lines.Line().Text))
		}
		if got := strings.Join(got, " "); got != test.want || end != int64(len(test.text)) {
			t.Errorf("%s: got %q up to byte %d, want %q up to %d", name, got, end, test.want, len(test.text))
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Add([]byte("job\tstep\t2024-03-05T06:07:08.1234567Z \x1b[1mcaf\xe9^[[0m\r\nid,name\n1,\"a\nb\""))
	f.Fuzz(func(t *testing.T, raw []byte) {
		text, err := io.ReadAll(Decode(bytes.NewReader(raw)))
		if err != nil || !utf8.Valid(text) {
			t.Fatalf("decoded to %q, %v", text, err)
		}
		var spans []Span
		for lines := NewLines(bytes.NewReader(text)); lines.Next(); {
			line := lines.Line()
			if unwrapped, _ := Unwrap(line.Text); len(unwrapped) > len(line.Text) || !bytes.HasPrefix(text[line.Start:], line.Text) {
				t.Fatalf("line %+v unwraps to %q", line, unwrapped)
			}
			spans = append(spans, line.Span)
		}
		var left bytes.Buffer
		if _, mark := detect(raw); Cut(&left, bytes.NewReader(raw), spans) != nil || left.String() != mark {
			t.Fatalf("without its lines, %q is left", left.String())
		}
		describeTable(string(text))
	})
}

func TestUnwrap(t *testing.T) {
	const then = "2024-03-05T06:07:08Z"
	for _, test := range []struct{ line, text, printed string }{
		{"\uFEFF2024-03-05T06:07:08.1234567Z   text\r", "  text", then},
		{"2024-03-05T06:07:08.1234567Z", "", then},
		{"bench (arm)\tUNKNOWN STEP\t\uFEFF2024-03-05T06:07:08.1234567Z a\tb", "a\tb", then},
		{"[2024-03-05T06:07:08.000Z] text", "text", then},
		{"[2024-03-05T06:07:08Z] text", "text", then},
		{"2024-03-05T08:07:08.5+02:00 text", "text", then},
		{"2024-03-05T06:07:08.123456Z 01O \x1b[32;1mtext\x1b[0;m", "text", then},
		{"2024-03-05T06:07:08.123456Z 00E+text", "text", then},
		{"\x1b_bk;t=1709618828000\atext", "text", then},
		{"\x1b[0Ksection_start:1709618828:build\r\x1b[0Ktext", "text", ""},
		{"[2024-03-05T06:07:08Z]\u00a0a\u00a0b\x00", "a b", then},
		{"06:07:08 text", "text", ""},
		{"\x1b[8mha:////4AbC+=\x1b[0mtext", "text", ""},
		{"\x1b]8;;https://example.com\x1b\\text\x1b]8;;\x1b\\\x1b(B", "text", ""},
		{"^[[36;1mte\uFFFD[0mxt [1m]", "text [1m]", ""},
		{"2024-03-05T06:07:08Z by git", "2024-03-05T06:07:08Z by git", ""},
		{"2024-03-05T06:07:08.000Z by git", "2024-03-05T06:07:08.000Z by git", ""},
		{"[2024-03-05T06:07:08+01:00] by git", "[2024-03-05T06:07:08+01:00] by git", ""},
		{"2024-03-05T06:07:08.1234567Z,cell", "2024-03-05T06:07:08.1234567Z,cell", ""},
	} {
		text, at := Unwrap([]byte(test.line))
		printed := ""
		if !at.IsZero() {
			printed = at.Format(time.RFC3339)
		}
		if string(text) != test.text || printed != test.printed {
			t.Errorf("Unwrap(%q) = %q, %q; want %q, %q", test.line, text, printed, test.text, test.printed)
		}
	}
}
