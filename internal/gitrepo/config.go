package gitrepo

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// settings is the repository's own config file. Includes are not followed.
type settings struct{ *config.Config }

// readSettings reads a repository's config file. A missing file means git's defaults. The error wraps
// ErrUnsupported if the repository has a format that this package cannot read.
func readSettings(gitDir string) (settings, error) {
	path := filepath.Join(gitDir, "config")
	text, err := readOptional(path)
	if err != nil {
		return settings{}, err
	}
	s := settings{config.New()}
	// go-git refuses some lines that git accepts, so decode one section at a time and ignore
	// failures. Only [extensions] must be understood, as it can change the repository's format.
	for _, section := range splitSections(strings.TrimPrefix(text, "\uFEFF")) {
		err := config.NewDecoder(strings.NewReader(section)).Decode(s.Config)
		if err != nil && strings.HasPrefix(strings.ToLower(section), "[extensions") {
			return settings{}, fmt.Errorf("%s has an [extensions] section that cannot be read; correct it, or use --source github", path)
		}
	}
	if feature := s.unsupportedFeature(); feature != "" {
		return settings{}, fmt.Errorf("%w: %s uses %s; use --source github", ErrUnsupported, gitDir, feature)
	}
	return s, nil
}

var sectionStart = regexp.MustCompile(`(?m)^[ \t]*\[`)

func splitSections(text string) []string {
	sections := sectionStart.Split(text, -1)[1:]
	for i := range sections {
		sections[i] = "[" + sections[i]
	}
	return sections
}

// unsupportedFeature names a feature of the repository's format that this package cannot read, or
// returns "".
func (s settings) unsupportedFeature() string {
	version := s.Section("core").Option("repositoryformatversion")
	if version != "" && version != "0" && version != "1" {
		return fmt.Sprintf("format version %q", version)
	}
	for _, extension := range s.Section("extensions").Options {
		switch key := strings.ToLower(extension.Key); key {
		case "noop", "noop-v1", "partialclone", "preciousobjects", "worktreeconfig", "relativeworktrees",
			"compatobjectformat", "submodulepathconfig":
		case "objectformat":
			if extension.Value != "sha1" {
				return "SHA-256 objects"
			}
		case "refstorage":
			if extension.Value != "files" {
				return fmt.Sprintf("%q storage for refs", extension.Value)
			}
		default:
			if version == "1" { // version 0 gives extensions no meaning
				return "the extension " + key
			}
		}
	}
	return ""
}

func (s settings) isBare() bool {
	core := s.Section("core")
	switch strings.ToLower(core.Option("bare")) {
	case "true", "yes", "on", "1":
		return true
	}
	return false
}

// withoutCredentials removes the user, the password and the query from a URL. Over HTTP the user
// may itself be a token. A plain SSH user such as git@ stays, as it is part of the address.
func withoutCredentials(url string) string {
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if hasScheme {
		scheme += "://"
	} else {
		scheme, rest = "", url
	}
	if scheme == "file://" || filepath.IsAbs(url) {
		return url
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		isSSH := !hasScheme || strings.Contains(scheme, "ssh")
		if !isSSH || strings.Contains(rest[:at], ":") {
			rest = rest[at+1:]
		}
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + rest
}
