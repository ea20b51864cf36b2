package llamabench_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "two models in files of one name",
		Input: `[{"model_filename": "m/7B/q4.gguf", "model_size": 4, "n_prompt": 0, "n_gen": 8, "avg_ts": 90},
{"model_filename": "m/13B/q4.gguf", "model_size": 7, "n_prompt": 0, "n_gen": 8, "avg_ts": 50}]`,
		Want: []string{"tg8 (model=q4.gguf) = 90 tok/s higher", "tg8 (model=13B/q4.gguf) = 50 tok/s higher"},
	},
	{
		Name: "a sweep",
		Input: `[{"build_commit": "aaaaaaa", "cpu_info": "Quickchip", "model_filename": "/m/a.gguf", "n_batch": 8, "flash_attn": false, "n_prompt": 512, "n_gen": 0, "avg_ts": 20, "samples_ts": [19, 21]},
{"build_commit": "aaaaaaa", "model_filename": "/m/a.gguf", "n_batch": 8, "flash_attn": true, "n_prompt": 512, "n_gen": 0, "avg_ts": 30},
{"build_commit": "aaaaaaa", "model_filename": "/m/a.gguf", "n_batch": 8, "flash_attn": true, "n_prompt": 8, "n_gen": 4, "n_depth": 64, "avg_ts": 5}]`,
		Want: []string{
			"pp512 (flash_attn=false) = 20 tok/s higher [19 21]",
			"pp512 (flash_attn=true) = 30 tok/s higher",
			"pp8+tg4 @ d64 (flash_attn=true) = 5 tok/s higher",
		},
		Facts: "cpu_info=Quickchip | flash_attn=false, true; model=a.gguf; n_batch=8",
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "llama-bench", saved) }

var printed = []resulttest.Example{
	{Name: "only the header", Input: "build_commit,n_prompt,n_gen,avg_ts\n", Want: []string{"failed"}, Warning: "no finished benchmark"},
	{
		Name: "tables of two builds",
		Input: `| model | size | backend | ngl | test | t/s |
| ----- | ---: | ------- | --: | ---: | --: |
| tiny 1B | 1.00 GiB | CUDA | 99 | tg 128 | 50.25 ± 0.50 |

build: aaaaaaa (1)
| model | size | backend | ngl | test | t/s |
| tiny 1B | 1.00 GiB | CUDA | 99 | tg128 | 40.00 ± 0.00 |
| tiny 1B | 1.00 GiB | CUDA | 99 | pp512 | 9
build: bbbbbbb (2)
`,
		Want:    []string{"aaaaaaa: tg128 = 50.25 tok/s higher n=5 sd=0.5", "bbbbbbb: tg128 = 40 tok/s higher"},
		Warning: `"pp512" is left out`,
		Facts:   "backend=CUDA | model=tiny 1B; ngl=99",
	},
	{
		Name: "CSV",
		Input: `build_commit,model_filename,n_prompt,n_gen,avg_ts,stddev_ts
"aaaaaaa","a.gguf","0","16","7.5","0.25"
`,
		Want: []string{"tg16 = 7.5 tok/s higher n=5 sd=0.25"},
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "llama-bench", printed) }

func FuzzLlamaBench(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
