package snapshot

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	volatileKey = regexp.MustCompile(`(?i)^(?:(?:github|actions|ci|buildkite|jenkins|ssh|xdg)_.*|runner_(?:name|temp|tracking_id)|` +
		`(?:git_)?(?:ref|branch|author|subject|message|describe)|_|oldpwd|shlvl|journal_stream|systemd_exec_pid|pr|pr_number|time|up|run|job|` +
		`(?:.*[_.-])?(?:run|job|build|invocation|session|boot|request|trace|container|pipeline)[_.-]?(?:id|number|url|attempt|tag)|` +
		`.*[_.-]at|(?:start|end|boot|build|run|wall|current)[_.-]?time)$`)
	volatileWords = strings.Fields("uptime date timestamp datetime started finished elapsed duration temp temperature fan pid uuid")
	timeValue     = regexp.MustCompile(`^\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d|^Up (?:\d|About|Less)`)
	throwawayHost = regexp.MustCompile(`^(?:fv-az|runnervm|pkrvm|ip-\d|[0-9a-f]{12}$)|-[bcdfghj-np-tv-xz2-9]{5}$`)
	amount        = regexp.MustCompile(`(?i)^(\d+(?:\.\d+)?)\s*([kmgt]?)`)
)

// isVolatile reports whether a key is expected to differ on every run, as a date, a run id or a
// temperature is.
func isVolatile(key string) bool {
	return volatileKey.MatchString(key) || hasWord(key, volatileWords...) || slices.Contains(commitKeys, strings.ToLower(key))
}

// isNoise reports whether a setting's change should be ignored: its key is volatile, both values
// are timestamps or generated host names, or a figure such as the load or free memory moved only a
// little.
func isNoise(key, before, after string) bool {
	switch {
	case isVolatile(key):
		return true
	case timeValue.MatchString(before) && timeValue.MatchString(after):
		return !hasWord(key, "image", "version", "driver")
	case hasWord(key, "host", "hostname"):
		return throwawayHost.MatchString(before) && throwawayHost.MatchString(after)
	}
	a, b := parseAmount(before), parseAmount(after)
	shift, larger := math.Abs(a-b), max(a, b)
	switch {
	case hasWord(key, "version", "limit", "max", "fraction"):
		return false
	case hasWord(key, "load", "loadavg"):
		return shift < 1 || shift < larger/2
	case hasWord(key, "util", "utilization", "usage") && !hasWord(key, "mem", "memory"):
		return shift < busyPercent
	case hasWord(key, "util", "utilization"): // the share of memory that a server may take is a setting
		return false
	case hasWord(key, "mem", "memory", "ram", "swap", "disk", "free", "used", "available", "mhz", "power"):
		return shift <= largeShift*larger
	}
	return false
}

// parseAmount returns the number that a value starts with, scaled by its prefix, or NaN.
func parseAmount(value string) float64 {
	m := amount.FindStringSubmatch(value)
	if m == nil {
		return math.NaN()
	}
	n, _ := strconv.ParseFloat(m[1], 64)
	if m[2] != "" {
		n *= math.Pow(1024, float64(1+strings.Index("kmgt", strings.ToLower(m[2]))))
	}
	return n
}
