package fakegithub

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// The App that AddApp installs.
const (
	AppID         = 4711
	AppLogin      = "perfprune[bot]"
	Installation  = 815
	WebhookSecret = "fake-webhook-secret"

	// appItself is who a JWT is. It has no access to repositories.
	appItself = "app"
)

var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// App is a GitHub App with a webhook.
type App struct {
	// KeyPEM is its private key.
	KeyPEM []byte

	server     *Server
	mu         sync.Mutex
	deliveries []Delivery // oldest first; an id is an index plus one
	tokens     int
	newTokens  Identity
}

// Delivery is an attempt to send an event.
type Delivery struct {
	GUID, Event string
	Payload     []byte
	Time        time.Time // now by default
	Status      int       // zero if there was no answer
}

// AddApp installs the App.
func (s *Server) AddApp() *App {
	a := &App{server: s, newTokens: Identity{Login: AppLogin}, KeyPEM: pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})}
	s.recognize(recognizeJWT)
	for pattern, handle := range map[string]func(*apiCall) apiReply{
		"POST /app/installations/{installation_id}/access_tokens": a.createToken,
		"GET /app/hook/deliveries":                                a.listDeliveries,
		"GET /app/hook/deliveries/{delivery_id}":                  a.getDelivery,
	} {
		s.addRoute(pattern, "", func(call *apiCall) apiReply {
			if call.Who.Login != appItself {
				return refusal(http.StatusUnauthorized, "A JSON web token could not be decoded")
			}
			return handle(call)
		})
	}
	return a
}

func recognizeJWT(token string) (Identity, bool) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return &appKey().PublicKey, nil }, jwt.WithValidMethods([]string{"RS256"}))
	valid := err == nil && claims.Issuer == strconv.Itoa(AppID) && claims.IssuedAt != nil &&
		claims.ExpiresAt != nil && time.Until(claims.ExpiresAt.Time) <= 10*time.Minute
	return Identity{Login: appItself, Lacks: []string{"metadata", "contents", "issues", "pull-requests", "actions"}}, valid
}

func (a *App) createToken(call *apiCall) apiReply {
	if call.Int("installation_id") != Installation {
		return notFound()
	}
	var scope struct {
		Repositories  []string
		RepositoryIDs []uint32 `json:"repository_ids"`
	}
	call.Decode(&scope)
	if slices.ContainsFunc(scope.Repositories, func(name string) bool { return name != path.Base(a.server.Repository) }) ||
		slices.ContainsFunc(scope.RepositoryIDs, func(id uint32) bool { return id != idOf(a.server.Repository) }) {
		return refusal(http.StatusUnprocessableEntity, "A repository does not exist or is not accessible to the installation.")
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tokens++
	token := installationToken(a.tokens)
	a.server.AddToken(token, a.newTokens)
	return apiReply{Status: http.StatusCreated, Body: Object{"token": token, "expires_at": time.Now().Add(time.Hour).UTC()}}
}

// RefuseNewTokens makes the first requests with each new token fail with a status, as they can
// until all of GitHub's servers know the token.
func (a *App) RefuseNewTokens(status, requests int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.newTokens.refusalStatus, a.newTokens.refusalsLeft = status, requests
}

func installationToken(n int) string { return fmt.Sprint("fake-installation-token-", n) }

// RevokeTokens ends the installation's tokens so far.
func (a *App) RevokeTokens() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.server.mu.Lock()
	defer a.server.mu.Unlock()
	for n := range a.tokens {
		delete(a.server.tokens, installationToken(n+1))
	}
}

// CommentEvent renders the issue_comment event of a new comment.
func (s *Server) CommentEvent(c Comment) Object {
	return Object{
		"action": "created", "comment": s.commentJSON(c), "issue": s.issueJSON(c.Thread), "sender": s.userJSON(c.Author),
		"repository": s.RepositoryJSON(s.Repository), "installation": Object{"id": Installation},
	}
}

// Announce returns the delivery of a new comment, not yet sent.
func (a *App) Announce(c Comment) Delivery {
	return Delivery{GUID: fmt.Sprint("guid-", c.ID), Event: "issue_comment", Payload: encode(a.server.CommentEvent(c))}
}

// Send signs a delivery, posts it to a webhook and records it. It returns the answer's status, or zero.
func (a *App) Send(webhook string, d Delivery) int {
	req, err := http.NewRequest(http.MethodPost, webhook, bytes.NewReader(d.Payload))
	if err != nil {
		panic(err)
	}
	mac := hmac.New(sha256.New, []byte(WebhookSecret))
	mac.Write(d.Payload)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-GitHub-Event", d.Event)
	req.Header.Set("X-GitHub-Delivery", d.GUID)
	req.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	resp, err := (&http.Client{Timeout: 10 * time.Second}).Do(req)
	if err == nil {
		resp.Body.Close()
		d.Status = resp.StatusCode
	}
	a.Record(d)
	return d.Status
}

// Record adds a delivery to the App's history without sending it, as when the webhook is down.
func (a *App) Record(d Delivery) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if d.Time.IsZero() {
		d.Time = time.Now()
	}
	a.deliveries = append(a.deliveries, d)
}

// deliveryIDOffset makes the ids of deliveries too large for a float64, as real ones are.
const deliveryIDOffset = 3_800_000_000_000_000_000

func (a *App) listDeliveries(call *apiCall) apiReply {
	a.mu.Lock()
	defer a.mu.Unlock()
	size, _ := strconv.Atoi(call.FormValue("per_page"))
	id, _ := strconv.Atoi(strings.TrimPrefix(call.FormValue("cursor"), "v1_"))
	page := []Object{}
	for id = cmp.Or(id, len(a.deliveries)); id > 0 && len(page) < min(cmp.Or(size, 30), 100); id-- {
		page = append(page, a.deliveryJSON(id))
	}
	reply := success(page)
	if id > 0 {
		reply.Header = http.Header{"Link": {fmt.Sprintf(`<%s/app/hook/deliveries?cursor=v1_%d>; rel="next"`, a.server.APIURL, id)}}
	}
	return reply
}

func (a *App) getDelivery(call *apiCall) apiReply {
	a.mu.Lock()
	defer a.mu.Unlock()
	id := int(call.Int("delivery_id") - deliveryIDOffset)
	if id < 1 || id > len(a.deliveries) {
		return notFound()
	}
	o := a.deliveryJSON(id)
	o["request"] = Object{"headers": Object{}, "payload": json.RawMessage(a.deliveries[id-1].Payload)}
	o["response"] = Object{"headers": Object{}, "payload": ""}
	return success(o)
}

func (a *App) deliveryJSON(id int) Object {
	d := a.deliveries[id-1]
	var payload struct{ Action string }
	_ = json.Unmarshal(d.Payload, &payload) // an event may have no action
	return Object{
		"id": deliveryIDOffset + int64(id), "guid": d.GUID, "delivered_at": d.Time.UTC().Truncate(time.Second), "redelivery": false, "duration": 0.1,
		"status": cmp.Or(http.StatusText(d.Status), "failed to connect to host"), "status_code": d.Status,
		"event": d.Event, "action": orNull(payload.Action), "installation_id": Installation, "repository_id": idOf(a.server.Repository),
	}
}
