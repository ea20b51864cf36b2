package transport

import (
	"encoding/json"
	"net/http"

	"golang.org/x/oauth2"
)

// NewTokenSource is a source of freshly issued tokens. GitHub may refuse such a token for some
// seconds, until all of its servers know it, and the refusal looks like any other.
type NewTokenSource interface {
	oauth2.TokenSource
	// RefusalRetries returns how often to repeat a request that the current token was refused for.
	RefusalRetries() int
	// Accepted is called when the current token has been accepted for a REST request.
	Accepted()
}

// isRefusal reports whether a reply may mean that GitHub does not know the token yet: status
// 401, 403 or 404, or their equivalents in a GraphQL reply.
func isRefusal(status int, body []byte, isQuery bool) bool {
	if status != http.StatusOK || !isQuery {
		return status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound
	}
	var reply struct {
		Errors []struct {
			Type string
			Path []any
		}
	}
	_ = json.Unmarshal(body, &reply) // the caller reports a reply that is not JSON
	for _, e := range reply.Errors {
		isRepository := len(e.Path) <= 1
		if e.Type == "FORBIDDEN" || e.Type == "NOT_FOUND" && isRepository {
			return true
		}
	}
	return false
}
