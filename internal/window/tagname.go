package window

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

// release is a tag, with its name taken apart. "tokio-v1.2.3-rc1" has the prefix "tokio-v", the
// family "tokio", the version 1.2.3 and the suffix "-rc1".
type release struct {
	history.Tag
	prefix  string
	family  string // the prefix in lower case, without "v" or separators at its end
	version []int  // nil if the name has none
	suffix  string
}

// versionForms are tried in order, so that the digit in "pyo3-0.1.0" is part of the prefix. The
// groups are the prefix, the version and the suffix.
var versionForms = []*regexp.Regexp{
	regexp.MustCompile(`^(.*?)(\d+(?:\.\d+)+)(.*)$`),
	regexp.MustCompile(`^(.*?)(\d+(?:_\d+)+)(.*)$`),
	regexp.MustCompile(`^(.*?)(\d+(?:-\d+)+)(.*)$`),
	regexp.MustCompile(`(?i)^(\D*|.*[-_/@]v?)(\d+)((?:[-_.]?(?:alpha|beta|rc|pre|nightly|dev|canary|snapshot).*)?)$`),
}

var (
	familyEnd  = regexp.MustCompile(`(?:(?:^|[-_/@.])v)?[-_/@.]*$`)
	digits     = regexp.MustCompile(`\d+`)
	buildWord  = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:nightly|daily|canary|snapshot)(?:[^a-z]|$)`)
	devVersion = regexp.MustCompile(`(?i)(?:^|[^a-z])dev(?:el)?(?:[^a-z]|$)`)
)

// These prefixes name a kind of tag, and not a package.
var (
	releasePrefixes = []string{"r", "rel", "release", "releases", "ver", "version"}
	trialPrefixes   = []string{"dev", "alpha", "beta", "pre", "rc"}
)

// parseRelease splits a tag's name into its prefix, version and suffix. The version is nil if it has
// none.
func parseRelease(tag history.Tag) release {
	for _, form := range versionForms {
		m := form.FindStringSubmatch(tag.Name)
		if m == nil {
			continue
		}
		var version []int
		for _, part := range digits.FindAllString(m[2], -1) {
			n, _ := strconv.Atoi(part) // a number that is too long becomes the largest int
			version = append(version, n)
		}
		family := familyEnd.ReplaceAllString(strings.ToLower(m[1]), "")
		return release{tag, m[1], strings.ReplaceAll(family, "_", "-"), version, m[3]}
	}
	return release{Tag: tag}
}

// hasDigit is a quick test for the tags that may have a version.
func hasDigit(name string) bool { return strings.ContainsAny(name, "0123456789") }

// isBuild reports whether the tag marks a nightly or development build, or has a prefix such as "rc-".
func (r release) isBuild() bool {
	return buildWord.MatchString(r.Name) || devVersion.MatchString(r.suffix) || slices.Contains(trialPrefixes, r.family)
}

// isSingleNumber reports whether the tag's version is one number, like the floating v1 that is moved
// to each release of a series, or issue-12, which is no release at all. A number of 100 or more
// without a prefix, such as v255 or a date, is a real version and does not count.
func (r release) isSingleNumber() bool {
	const highestMajor = 99
	return len(r.version) == 1 && (r.version[0] <= highestMajor || r.family != "")
}

// isStable reports whether the tag is a release or a release candidate.
func (r release) isStable() bool { return !r.isBuild() && !r.isSingleNumber() }

// sameSeries reports whether two versions have the same major and minor number.
func (r release) sameSeries(other release) bool {
	return slices.Equal(r.version[:min(2, len(r.version))], other.version[:min(2, len(other.version))])
}

// isOfProject reports whether the tag starts with a project's name, as "tokio-1.2" and "@scope/vite@5.0" do.
func (r release) isOfProject(project string) bool {
	return project != "" && path.Base(r.family) == strings.ReplaceAll(strings.ToLower(project), "_", "-")
}

// spec returns the value of --baseline that selects the tags with this prefix.
func (r release) spec() string { return "'" + LatestTag + ":" + r.prefix + "[0-9]*'" }
