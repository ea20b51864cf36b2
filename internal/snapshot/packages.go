package snapshot

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	pinnedPackage   = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)(?:\[[^\]]*\])?\s*(?:===?\s*(\d[^\s;]*)|@ (\S+:\S+))`)
	editablePackage = regexp.MustCompile(`^-e (\S+?)(?:#egg=([\w.-]+)\S*)?$`)
	packageHeader   = regexp.MustCompile(`^Package\s+Version\b`)
	listedPackage   = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s+(\d[\w.+!-]*)(?:\s+(\d\w*))?(\s+\S*[/\\].*)?$`)
	nameSeparators  = regexp.MustCompile(`[-_.]+`)
)

const editable = "-e "

// packageLine reports whether text is a line of pip freeze or the header of pip list. It records
// the package, or sets p.table for the rows of the list.
func (p *parser) packageLine(text string) bool {
	if m := pinnedPackage.FindStringSubmatch(strings.TrimPrefix(text, "[pip3] ")); m != nil {
		p.addPackage(m[1], m[2]+m[3])
	} else if m := editablePackage.FindStringSubmatch(text); m != nil {
		folder := m[1][strings.LastIndexAny(m[1], `/\`)+1:]
		p.addPackage(cmp.Or(m[2], folder), editable+m[1])
	} else if packageHeader.MatchString(text) {
		p.table = p.listedPackage
	} else {
		return false
	}
	return true
}

// listedPackage reports whether text is a row of pip list, and records its package.
func (p *parser) listedPackage(text string) bool {
	m := listedPackage.FindStringSubmatch(text)
	if m != nil && m[4] != "" {
		p.addPackage(m[1], editable+m[2])
	} else if m != nil {
		p.addPackage(m[1], m[2])
	}
	return m != nil
}

// addPackage records a package's version, without any credentials in its URL. It normalizes the
// name as PEP 503 does, since versions of pip spell names differently.
func (p *parser) addPackage(name, version string) {
	p.packages.add(nameSeparators.ReplaceAllString(strings.ToLower(name), "-"), withoutCredentials(version))
}

var describedCommit = regexp.MustCompile(`[+.-]g(?:it\.?)?[0-9a-f]{7,40}\b`)

// isLocalBuild reports whether a version is that of a package built from a checkout.
func isLocalBuild(version string) bool {
	localFile := strings.HasPrefix(version, "file:") && !strings.HasSuffix(version, "/work") // conda's own packages come from a folder named work
	return strings.HasPrefix(version, editable) || localFile || describedCommit.MatchString(version)
}
