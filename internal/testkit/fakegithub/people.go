package fakegithub

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// The tokens and people that every Server knows.
const (
	Token         = "fake-workflow-token"  // of ActionsBot, with every permission
	ReadOnlyToken = "fake-read-only-token" // of ActionsBot, as on a fork's pull request
	UserToken     = "fake-user-token"      // of Maintainer
	ActionsBot    = "github-actions[bot]"
	Maintainer    = "maintainer" // has write access
)

// Identity is whose a token is and what it may do.
type Identity struct {
	Login    string
	ReadOnly bool
	Lacks    []string // permissions that it does not have at all, such as "actions"

	// The token's next refusalsLeft requests fail with refusalStatus.
	refusalStatus, refusalsLeft int
}

func (who Identity) may(permission string, write bool) bool {
	return !slices.Contains(who.Lacks, permission) && (!write || !who.ReadOnly)
}

func standardTokens() map[string]Identity {
	return map[string]Identity{Token: {Login: ActionsBot}, ReadOnlyToken: {Login: ActionsBot, ReadOnly: true}, UserToken: {Login: Maintainer}}
}

// AddToken makes a token valid, or changes what it may do.
func (s *Server) AddToken(token string, who Identity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokens[token] = who
}

// recognize adds a way to identify tokens that are not known in advance, such as an App's JWTs.
func (s *Server) recognize(identify func(token string) (Identity, bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recognizers = append(s.recognizers, identify)
}

func (s *Server) identify(authorization string) (Identity, bool) {
	if authorization == "" {
		return Identity{}, true
	}
	_, token, _ := strings.Cut(authorization, " ")
	s.mu.Lock()
	who, known := s.tokens[token]
	if who.refusalsLeft > 0 {
		next := who
		next.refusalsLeft--
		s.tokens[token] = next
	}
	recognizers := s.recognizers
	s.mu.Unlock()
	for _, identify := range recognizers {
		if !known {
			who, known = identify(token)
		}
	}
	return who, known
}

// SetRole makes a user admin, maintain, write, triage, read or none. Everyone else can read.
func (s *Server) SetRole(login, role string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.permissions[login] = role
}

func (s *Server) addPeopleRoutes() {
	s.addRoute("GET /user", "", s.getUser)
	s.addRoute("GET"+inRepo+"collaborators/{username}/permission", "metadata", s.getPermission)
}

func (s *Server) getUser(call *apiCall) apiReply {
	switch {
	case call.Who.Login == "":
		return refusal(http.StatusUnauthorized, "Requires authentication")
	case strings.HasSuffix(call.Who.Login, "[bot]"):
		return notAccessible()
	}
	user := fill(s.userJSON(call.Who.Login), nil, "bio blog company email hireable location name")
	user["user_view_type"] = "public"
	fill(user, 0, "followers following public_gists public_repos")
	return success(fill(user, longAgo, "created_at updated_at"))
}

func (s *Server) getPermission(call *apiCall) apiReply {
	s.mu.Lock()
	defer s.mu.Unlock()
	login := call.PathValue("username")
	role := cmp.Or(s.permissions[login], "read")
	permission := cmp.Or(map[string]string{"maintain": "write", "triage": "read"}[role], role)
	return success(Object{"permission": permission, "role_name": role, "user": fill(s.userJSON(login), role, "role_name")})
}
