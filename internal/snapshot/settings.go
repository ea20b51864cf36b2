package snapshot

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

var (
	assignment         = regexp.MustCompile(`^(?:export |declare -x )?([A-Za-z_][\w.-]*)\s*=\s*([^=].*|)$`)
	severalAssignments = regexp.MustCompile(`^(?:[\w.-]+=\S+\s+)+[\w.-]+=\S+$`)
	// Prose has colons too, so only these labels, from lscpu, /proc and PyTorch's collect_env, count.
	labelled = regexp.MustCompile(`(?i)^(architecture|model name|cpu|cpu\(s\)|thread\(s\) per core|os|kernel|image|driver|cuda|` +
		`mem(?:total|available)|(?:nvidia driver|driver|cuda|cuda runtime|cudnn|pytorch|python|gcc|clang|libc|kernel) version)\s*:\s+(.+)$`)
	kernelBanner = regexp.MustCompile(`^Linux \S+ (\d+\.\d+\S*) #`)

	keyWord     = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	credentials = regexp.MustCompile(`://[^/\s]+@|\?[^\s#]*=[^\s#]*`)
	secretValue = regexp.MustCompile(`\b(?:gh[pousr]_\w{20}|github_pat_|hf_\w{20}|sk-[\w-]{20}|xox[a-z]-|AKIA[A-Z0-9]{16}|eyJ[\w-]{10})|PRIVATE KEY`)
	secretKey   = regexp.MustCompile(`(?i)token(?:$|[^si])|secret|passw|credential|apikey|webhook`)

	commitKeys = strings.Fields("commit commit_id commit_sha commit_hash git_commit git_sha sha revision")
	passing    = strings.Fields("healthy ok up ready pass passed running")
	failing    = strings.Fields("unhealthy down fail failed failing error timeout unreachable degraded dead")
)

// settingLine records the settings on a line, and reports whether it had the form of any.
func (p *parser) settingLine(text string) bool {
	if m := assignment.FindStringSubmatch(text); m != nil && severalAssignments.MatchString(text) && !strings.ContainsAny(text, `"'`) && !isSecret(m[1], m[2]) {
		for field := range strings.FieldsSeq(text) {
			key, value, _ := strings.Cut(field, "=")
			p.addSetting(key, value)
		}
	} else if m != nil {
		p.addSetting(m[1], strings.Trim(m[2], `"'`))
	} else if m := labelled.FindStringSubmatch(text); m != nil {
		p.addSetting(m[1], m[2])
	} else if m := kernelBanner.FindStringSubmatch(text); m != nil {
		p.addSetting("kernel", m[1])
	} else {
		return false
	}
	return true
}

// addSetting records a setting, unless it looks like a secret: a dump of the environment often has
// some, and a report may be public. A setting such as commit=HASH also sets p.Commit.
func (p *parser) addSetting(key, value string) {
	if isSecret(key, value) {
		return
	}
	if lower := strings.ToLower(value); slices.Contains(passing, lower) || slices.Contains(failing, lower) {
		value = lower
	} else if slices.Contains(commitKeys, strings.ToLower(key)) && history.LooksLikeHash(lower) {
		p.Commit = lower
	}
	p.settings.add(key, withoutCredentials(value))
}

func isSecret(key, value string) bool {
	return secretKey.MatchString(key) || hasWord(key, "key", "auth", "authorization", "pat", "pass", "pwd", "cookie", "dsn") || secretValue.MatchString(value)
}

// withoutCredentials takes the user, the password and the query out of URLs.
func withoutCredentials(value string) string {
	if !strings.Contains(value, "://") {
		return value
	}
	return credentials.ReplaceAllStringFunc(value, func(match string) string {
		if match[0] == '?' {
			return ""
		}
		return "://"
	})
}

func hasWord(key string, words ...string) bool {
	return slices.ContainsFunc(keyWord.FindAllString(key, -1), func(w string) bool { return slices.Contains(words, strings.ToLower(w)) })
}

// isHealthCheck reports whether a setting has a value such as "healthy" or "down".
func (s *Snapshot) isHealthCheck(key string) bool {
	return s.fails(key) || slices.ContainsFunc(passing, func(word string) bool { return s.settings[key][word] })
}

// fails reports whether a setting is a health check that fails on any node.
func (s *Snapshot) fails(key string) bool {
	// LOG_LEVEL=error is not a failed health check.
	return !hasWord(key, "log", "logging", "level", "verbosity") &&
		slices.ContainsFunc(failing, func(word string) bool { return s.settings[key][word] })
}
