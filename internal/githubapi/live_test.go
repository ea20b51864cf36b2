//go:build live

package githubapi_test

import (
	"os"
	"testing"
)

// TestLive is run by .github/workflows/live.yml, against the server that runs the workflow.
func TestLive(t *testing.T) { checkAssumptions(t, os.Getenv) }
