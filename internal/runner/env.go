package runner

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
)

// tokenVariables hold credentials for GitHub.
var tokenVariables = []string{
	"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "INPUT_TOKEN",
	"ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
}

// hiddenVariables are the other variables that are removed from the environment of every child
// process.
var hiddenVariables = []string{
	// Writing to these files would change later steps of the workflow.
	"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY",
	// Git sets these in hooks and aliases. They would point it at the user's repository.
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
	"GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_REPLACE_REF_BASE", "GIT_CONFIG", "GIT_ATTR_SOURCE",
}

// shortestToken keeps a placeholder such as GH_TOKEN=x from matching most of the environment.
const shortestToken = 12

// childEnv returns the environment for a child process: environ without tokenVariables,
// hiddenVariables, and any other variable whose value contains a token.
func childEnv(environ []string) []string {
	var tokens []string
	for _, entry := range environ {
		name, token, _ := strings.Cut(entry, "=")
		if slices.Contains(tokenVariables, name) && len(token) >= shortestToken {
			tokens = append(tokens, token, basicCredentials(token))
		}
	}
	var kept, blanked []string
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		hasToken := slices.ContainsFunc(tokens, func(token string) bool { return strings.Contains(value, token) })
		if !hasToken && !slices.Contains(tokenVariables, name) && !slices.Contains(hiddenVariables, name) {
			kept = append(kept, entry)
		} else if match := gitSetting.FindStringSubmatch(name); match != nil {
			// Git refuses to start if a numbered setting is missing, so a harmless one takes its place.
			blanked = append(blanked, "GIT_CONFIG_KEY_"+match[1]+"=perfprune.removed", "GIT_CONFIG_VALUE_"+match[1]+"=")
		}
	}
	return append(kept, blanked...)
}

var gitSetting = regexp.MustCompile(`^GIT_CONFIG_(?:KEY|VALUE)_(\d+)$`)

// getenv returns a variable's value. Of several entries the last one counts, as in os/exec.
func getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// basicCredentials returns a token as git sends it to GitHub.
func basicCredentials(token string) string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}
