package snapshot

import (
	"fmt"
	"strings"
	"testing"
)

func describe(differences []Difference) string {
	var parts []string
	for _, d := range differences {
		parts = append(parts, fmt.Sprintf("%s: %s > %s", d.Fact, d.Before, d.After))
	}
	return strings.Join(parts, "; ")
}

func TestCompare(t *testing.T) {
	edit := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	for name, c := range map[string]struct{ before, after, want string }{
		"uptime and small shifts": {cluster, edit(cluster, "57 minutes", "3 days", "60000", "61500", "MiB, 0 %", "MiB, 2 %"), ""},
		"image":                   {cluster, edit(cluster, ":v1", ":v2"), "images: lab/server:v1 > lab/server:v2"},
		"lost GPU":                {cluster, edit(cluster, "1, 60000 MiB, 0 %\n", ""), "gpus: 3 > 2"},
		"lost node":               {cluster, strings.Split(cluster, "===== node 2")[0] + "api=healthy", "nodes: 2 > 1; gpus: 3 > 2; containers: 3 > 2"},
		"failed check":            {cluster, edit(cluster, "api=healthy", "api=UNHEALTHY"), "health check api: healthy > unhealthy"},
		"check without an answer": {cluster, edit(cluster, "api=healthy", "api="), "health check api: healthy > empty"},
		"check not reached":       {cluster, edit(cluster, "api=healthy", ""), "health check api: healthy > absent"},
		"dead container":          {cluster, edit(cluster, "Up 57 minutes", "Exited (137) 1 minute ago"), "faults: none > container decode on node 2: exited (137)"},
		"busy GPU":                {cluster, edit(cluster, "70000 MiB, 0", "70000 MiB, 85"), "busy_gpus: 0 > 1"},
		"memory of one GPU":       {cluster, edit(cluster, "70000", "40000"), "memory used by GPU 0 on node 2: 70000 MiB > 40000 MiB"},
		"memory on other nodes":   {"== a1 ==\n0, 9000 MiB", "== b2 ==\n0, 100 MiB", "memory used by the average GPU: 9000 MiB > 100 MiB"},
		"as busy as before":       {nvidiaSMI, edit(nvidiaSMI, "70C", "82C", "97%", "99%", "10:00:00", "11:00:00"), ""},
		"driver":                  {nvidiaSMI, edit(nvidiaSMI, "550.54.15", "560.1"), "driver: 550.54.15 > 560.1"},
		"model":                   {nvidiaSMI, edit(nvidiaSMI, "A100", "H100"), "gpu_models: NVIDIA A100 80GB > NVIDIA H100 80GB"},
		"other kinds of file":     {"torch==2.5\nzone=a", "0, 4 MiB, 0 %\ndriver=550", ""},
		"only the later is known": {"", nvidiaSMI + "db=down", "health check db: unknown > down; busy_gpus: unknown > 1"},
		"only the earlier":        {cluster, "", ""},

		"packages":           {"a==1\nb==1\nc_d==1", "a==2\nC-D==1\ne==1", "package a: 1 > 2; package b: 1 > absent; package e: absent > 1"},
		"pinned to a commit": {"a @ git+https://h/a@1111111", "a @ git+https://h/a@2222222", "package a: git+https://h/a@1111111 > git+https://h/a@2222222"},
		"nightly dependency": {"a==2.6.dev20250101", "a==2.6.dev20250102", "package a: 2.6.dev20250101 > 2.6.dev20250102"},
		"built from the checkout": {
			"a==0.2.dev1+gaaaaaaa\n-e git+https://h/b@aaaaaaa#egg=b\nc @ file:///tmp/1/c.whl",
			"a==0.2.dev2+gbbbbbbb\n-e git+https://h/b@bbbbbbb#egg=b\nc @ file:///tmp/2/c.whl", "",
		},
		"a known commit shows the dependency": {
			"commit=aaaaaaa1\napp==0.2\nlib==1+g1111111\nimage=app:aaaaaaa",
			"commit=bbbbbbb2\napp==0.3.dev1+gbbbbbbb\nlib==1+g2222222\nimage=app:bbbbbbb", "package lib: 1+g1111111 > 1+g2222222",
		},

		"settings": {"OMP_NUM_THREADS=8\nLOG_LEVEL=info\nold=1", "OMP_NUM_THREADS=4\nLOG_LEVEL=error", "LOG_LEVEL: info > error; OMP_NUM_THREADS: 8 > 4; old: 1 > absent"},
		"the run and the moment": {
			"uptime=1\nGITHUB_SHA=a\nrun_id=1\ngpu_temp=40\nwhen=2025-01-01 10:00\nhostname=fv-az1-2\nMemAvailable: 1000 kB\nload=0.1\ngpu_util=0",
			"uptime=2\nGITHUB_SHA=b\nrun_id=2\ngpu_temp=70\nwhen=2025-01-02 10:00\nhostname=fv-az3-4\nMemAvailable: 1050 kB\nload=0.9\ngpu_util=3", "",
		},
		"another machine": {"hostname=lab1\nload=0.5\nmem_free=2G", "hostname=lab2\nload=12\nmem_free=200M", "hostname: lab1 > lab2; load: 0.5 > 12; mem_free: 2G > 200M"},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after *Snapshot
			if c.before != "" {
				before = mustRead(t, c.before)
			}
			if c.after != "" {
				after = mustRead(t, c.after)
			}
			if got := describe(Compare(before, after)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
