package listing

import (
	"crypto/sha1"
	"fmt"
	"strings"
	"testing"
)

func queue(entries int, format string) string {
	var text strings.Builder
	for i := range entries {
		fmt.Fprintf(&text, format, sha1.Sum(fmt.Append(nil, i)), i+1)
	}
	return text.String()
}

func benchmarkRead(b *testing.B, text string, entries int) {
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if l := mustRead(b, text); len(l.Entries) != entries {
			b.Fatalf("got %d entries, want %d", len(l.Entries), entries)
		}
	}
}

func BenchmarkJobLog(b *testing.B) {
	const stamp = "2024-03-05T06:07:08.1234567Z "
	noise := strings.Repeat(stamp+strings.Join([]string{
		"INFO 03-05 06:07:08 [loggers.py:123] Avg prompt throughput: 1234.5 tokens/s, Running: 12 reqs",
		"  Downloading torch-2.2-cp311-linux_aarch64.whl (99.2 MB)",
		"tests/e2e/test_model.py::test_generate[8] PASSED [ 42%]",
		"\x1b[1;36m(Worker pid=4321)\x1b[0;0m Loading checkpoint shards: 50% Completed | 2/4",
		"#12 5.345 Reading package lists...",
		"BenchmarkParse-8   \t 1234567\t      912 ns/op",
		"Received request cmpl-3fa85f6457174562b3fc2c963f66afa6: prompt_len 128",
		"gcc -O2 -c src/module.c -o build/module.o",
	}, "\n"+stamp)+"\n", 20_000)
	benchmarkRead(b, noise+queue(133, stamp+"%x Speed up the parser (#%d)\n")+noise, 133)
}

func BenchmarkEntries(b *testing.B) {
	for name, format := range map[string]string{
		"oneline":   "%x Speed up the parser (#%d)\n",
		"changelog": "- Speed up the parser ([#%[2]d](https://h/o/r/pull/%[2]d)) ([link](https://h/o/r/commit/%[1]x))\n",
		"json":      `{"sha": "%x", "pr": %d}` + "\n",
	} {
		for _, entries := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(name, "/", entries), func(b *testing.B) { benchmarkRead(b, queue(entries, format), entries) })
		}
	}
}

func BenchmarkCleanChangelog(b *testing.B) {
	for _, megabytes := range []int{1, 10} {
		var text strings.Builder
		for i := 0; text.Len() < megabytes<<20; i++ {
			fmt.Fprintf(&text, "## 1.%[1]d.0\n\n- Speed up the parser, which\n  copied too much ([#%[2]d])\n\n  > See [the guide].\n"+
				"- Pool buffers. PR [#%[1]d](https://h/o/r/pull/%[1]d) by [@ann](https://h/ann).\n\n[#%[2]d]: https://h/o/r/pull/%[2]d\n\n", i%99+1, i+1)
		}
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			b.ReportAllocs()
			for b.Loop() {
				clean(b, text.String())
			}
		})
	}
}
