//go:build conformance

package fakegithub

import (
	"errors"
	"os"
	"path/filepath"
)

// conform checks a request and its reply against GitHub's published descriptions.
func conform(e exchange) error {
	if e.route == graphQLRoute {
		return conformToSchema(e)
	}
	return conformToOpenAPI(e)
}

func readDescription(name string) ([]byte, error) {
	folder := os.Getenv("PERFPRUNE_GITHUB_SCHEMAS")
	if folder == "" {
		return nil, errors.New("PERFPRUNE_GITHUB_SCHEMAS is not set; run .ci/conformance")
	}
	return os.ReadFile(filepath.Join(folder, name))
}
