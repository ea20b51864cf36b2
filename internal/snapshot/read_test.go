package snapshot

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/perfprune/perfprune/internal/usage"
)

const cluster = `===== node 1 =====
prefill|lab/server:v1|Up About an hour
router|lab/server:v1|Up 5 minutes (healthy)
0, 60000 MiB, 0 %
1, 60000 MiB, 0 %
===== node 2 =====
decode|lab/server:v1|Up 57 minutes
0, 70000 MiB, 0 %
api=healthy
`

const nvidiaSMI = `Mon Mar  3 10:00:00 2025
+---------------------------------------------------------------------------+
| NVIDIA-SMI 550.54.15     Driver Version: 550.54.15     CUDA Version: 12.4 |
|---------------------------------+----------------------+------------------+
| GPU  Name         Persistence-M | Bus-Id        Disp.A | Uncorr. ECC      |
|=================================+======================+==================|
|   0  NVIDIA A100 80GB       Off | 00000000:01:00.0 Off |                0 |
| N/A  31C  P0       60W /  400W  |      4MiB / 81920MiB |     0%   Default |
|                                 |                      |         Disabled |
+---------------------------------+----------------------+------------------+
|   1  NVIDIA A100 80GB        On | 00000000:02:00.0 Off |                0 |
| N/A  70C  P0      390W /  400W  |   9000MiB / 81920MiB |    97%   Default |
+---------------------------------+----------------------+------------------+

+---------------------------------------------------------------------------+
| Processes:                                                                |
|    1   N/A  N/A      4242      C   python                         8990MiB |
+---------------------------------------------------------------------------+
`

const npuSMI = `+-----------------------------------------------------------------------+
| npu-smi 24.1.0        Version: 24.1.0                                 |
| NPU  Name   | Health       | Power(W)  Temp(C)   Hugepages-Usage(page)|
| Chip        | Bus-Id       | AICore(%) Memory-Usage(MB) HBM-Usage(MB) |
+=============+==============+==========================================+
| 0    910B3  | OK           | 90.0      40        0    / 0             |
| 0           | 0000:C1:00.0 | 0         0    / 0      3000 / 65536     |
| 1    910B3  | Warning      | 95.0      44        0    / 0             |
| 0           | 0000:C2:00.0 | 80        0    / 0      60000/ 65536     |
`

type facts = map[string]any

var examples = map[string]struct {
	input string
	want  facts
}{
	"cluster": {cluster, facts{
		"nodes": 2, "gpus": 3, "containers": 3, "images": "lab/server:v1", "busy_gpus": 0,
		"gpu_memory_used_mib": 190000, "health_checks": 1, "api": "healthy",
	}},
	"nvidia-smi": {nvidiaSMI, facts{
		"gpus": 2, "gpu_models": "NVIDIA A100 80GB", "driver": "550.54.15", "cuda": "12.4", "busy_gpus": 1, "gpu_memory_used_mib": 9004,
	}},
	"npu-smi": {npuSMI, facts{
		"gpus": 2, "gpu_models": "910B3", "driver": "24.1.0", "busy_gpus": 1, "gpu_memory_used_mib": 63000, "faults": "GPU 1.0: Warning",
	}},
	"query": {"name, driver_version, memory.used [MiB], utilization.gpu [%]\nL4, 535.1, 10, 0\nL4, 535.1, 20, [N/A]\nzone=a\n", facts{
		"gpus": 2, "gpu_models": "L4", "driver": "535.1", "busy_gpus": 0, "gpu_memory_used_mib": 30, "zone": "a",
	}},
	"query without a header": {"0, L4, 23034 MiB, 12 MiB, 50 %\n", facts{"gpus": 1, "gpu_models": "L4", "busy_gpus": 1, "gpu_memory_used_mib": 12}},
	"nvidia-smi -L":          {"GPU 0: Tesla T4 (UUID: GPU-0000)\n", facts{"gpus": 1, "gpu_models": "Tesla T4"}},
	"no driver":              {"NVIDIA-SMI has failed because it couldn't communicate with the driver.\n", facts{"nvidia-smi": "failed", "health_checks": 1}},
	"docker ps": {`CONTAINER ID   IMAGE     COMMAND   CREATED       STATUS                     PORTS   NAMES
0123456789ab   redis:7   "redis"   2 hours ago   Up 2 hours (unhealthy)             cache
123456789abc   nginx     "nginx"   2 hours ago   Up 2 hours                 80/tcp  web
23456789abcd   setup     "sh"      3 hours ago   Exited (0) 3 hours ago             once
`, facts{"containers": 2, "images": "nginx, redis:7", "faults": "container cache: unhealthy"}},
	"pip freeze": {"# frozen\nTyping_Extensions==4.12.2\nlib @ git+https://me:pw@example.com/lib@abc\n-e git+https://example.com/app@def#egg=app\n", facts{
		"packages": 3, "package typing-extensions": "4.12.2", "package lib": "git+https://example.com/lib@abc", "package app": "-e git+https://example.com/app@def",
	}},
	"pip list": {"Package Version Editable project location\n------- ------- ---\ntorch   2.5.1+cu124\napp     0.3     /src/app\n", facts{
		"packages": 2, "package torch": "2.5.1+cu124", "package app": "-e 0.3",
	}},
	"settings": {"export IMAGE=\"lab/a:1\"\ngpus = 8\ncuda=12.4 driver=550\nModel name:   EPYC 7763\nLinux box 6.8.0-31 #31 SMP\n", facts{
		"IMAGE": "lab/a:1", "gpus": 8, "cuda": "12.4", "driver": "550", "Model name": "EPYC 7763", "kernel": "6.8.0-31",
	}},
	"lscpu": {"Byte Order: Little Endian\nVendor ID: AuthenticAMD\nModel name: EPYC\nBogoMIPS: 4890.85\n", facts{"Model name": "EPYC"}},
	"secrets": {`HF_TOKEN=a
dbPassword=b c=d
AWS_ACCESS_KEY_ID=c
MINE=ghp_` + strings.Repeat("x", 36) + `
INDEX=https://me:pw@example.com/simple?sig=1
SIGNER=-----BEGIN PRIVATE KEY-----
abcd=
-----END PRIVATE KEY-----
MAX_BATCHED_TOKENS=512
`, facts{"INDEX": "https://example.com/simple", "MAX_BATCHED_TOKENS": "512"}},
	"an @ in a URL's user or password": {"INDEX=https://me@example.org:pw@example.com/simple\nDB=postgres://me:p@ss@db\n", facts{
		"INDEX": "https://example.com/simple", "DB": "postgres://db",
	}},
}

func mustRead(t *testing.T, input string) *Snapshot {
	t.Helper()
	s, err := Read("env.txt", strings.NewReader(input))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestRead(t *testing.T) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			windows, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(e.input, "\n", "\r\n"))
			if err != nil {
				t.Fatal(err)
			}
			logged := strings.ReplaceAll("\n"+e.input, "\n", "\n2025-03-01T10:00:00.1234567Z ")
			for _, input := range []string{e.input, windows, logged} {
				if diff := cmp.Diff(e.want, mustRead(t, input).Facts); diff != "" {
					t.Fatalf("(-want +got):\n%s", diff)
				}
			}
		})
	}
}

func TestOtherFilesAreNotClaimed(t *testing.T) {
	for name, input := range map[string]string{
		"empty":                "",
		"listing":              "a1b2c3d Set depth=1\n",
		"log with a listing":   nvidiaSMI + "a1b2c3d Fix one\nb2c3d4e Fix two\n",
		"log with dated lines": nvidiaSMI + "2025-03-01 10:00:00 +0100 a1b2c3d Fix one\n2025-03-02 10:00:00 +0100 b2c3d4e Fix two\n",
		"bare PRs":             "mode=full\n#41\n#42\n",
		"log with a setting":   "Starting\nDEBUG=1\nCompiling\nDone\n",
		"benchmarks":           "goos: linux\ncpu: EPYC\nBenchmarkA/n=1-4 1 2 ns/op\n",
		"JSON":                 "{\n\"gpus\": 8\n}\n",
		"too large":            strings.Repeat("a=b\n", maxSize/4+1),
	} {
		if _, err := Read("env.txt", strings.NewReader(input)); !errors.Is(err, ErrUnrecognized) || !usage.Is(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestMerge(t *testing.T) {
	table := mustRead(t, nvidiaSMI)
	all := Merge(table, nil, mustRead(t, "0, 500 MiB, 60 %\n1, 1 MiB, 0 %\n"), mustRead(t, "torch==2.5\ncommit=A1B2C3D\n"))
	got := fmt.Sprint(all.Facts["gpus"], all.Facts["busy_gpus"], all.Facts["packages"], " ", all.Facts["driver"], " ", all.Commit)
	if want := "2 2 1 550.54.15 a1b2c3d"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if diff := Compare(table, mustRead(t, nvidiaSMI)); diff != nil {
		t.Errorf("Merge changed its input: %v", diff)
	}
	if Merge() != nil || Merge(nil) != nil {
		t.Error("a merge of nothing is not nil")
	}
}

func FuzzRead(f *testing.F) {
	for _, e := range examples {
		f.Add(e.input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		s, err := Read("env.txt", strings.NewReader(input))
		if err != nil {
			if !errors.Is(err, ErrUnrecognized) {
				t.Fatal(err)
			}
			return
		}
		if diff := Compare(s, Merge(s, s)); diff != nil || len(s.Facts) == 0 {
			t.Fatalf("%v differs from itself: %v", s.Facts, diff)
		}
		other := mustRead(t, cluster)
		if there, back := Compare(s, other), Compare(other, s); len(there) != len(back) {
			t.Fatalf("%v one way, %v the other", there, back)
		}
	})
}
