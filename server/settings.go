package server

import (
	"cmp"
	"math"
	"net/url"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/notify"
	"github.com/andon/andon/internal/engine/openid"
	"github.com/andon/andon/internal/llm"
)

// Settings are what only the server's operator may set. A zero field has its default.
type Settings struct {
	Models       llm.Config
	DefaultModel string
	// ReadableEvidence keeps each prompt, reply and summary of reasoning.
	ReadableEvidence bool
	// PlannerAutonomy is the organization's cap.
	PlannerAutonomy domain.Autonomy
	// PublicURL is where browsers reach the server, if a proxy stands in front of it.
	PublicURL      string
	AllowedOrigins []string
	OIDC           *openid.Config
	Notify         []notify.Config
	FeedRetention  time.Duration
	// IdempotencyKeyRetention is how long a request can be sent again and get its first result.
	IdempotencyKeyRetention time.Duration
	// WorkRetention is how long work keeps its texts after it has ended. By default that is for ever.
	WorkRetention time.Duration
	// ShutdownDelay is how long a server that is told to stop goes on serving while it says that
	// it is not ready, so that a load balancer can turn away from it first.
	ShutdownDelay time.Duration
	Limits        Limits
}

// Limits bound what a caller may ask for.
type Limits struct {
	// BodyBytes caps a request body, a WebSocket message and a definition with its aliases expanded.
	BodyBytes   int
	JSONDepth   int
	QueryDepth  int
	QueryTokens int
	QueryCost   int
	// OperationBytes and OperationSeconds bound what one read loads and encodes, and how long it runs.
	OperationBytes   int
	OperationSeconds int
	// SharedBytes bounds the large reads that are under way, together.
	SharedBytes                int
	PageSize                   int
	MaxPageSize                int
	OrderItems                 int
	SubscriptionsPerConnection int
	FailedSignInsPerMinute     int
	// RequestsPerMinute caps each valid token. By default there is no cap.
	RequestsPerMinute int
}

type limit struct {
	key      string
	value    *int
	fallback int
}

func (l *Limits) table() []limit {
	return []limit{
		{"bodyBytes", &l.BodyBytes, 2 << 20},
		{"jsonDepth", &l.JSONDepth, 64},
		{"queryDepth", &l.QueryDepth, 15},
		{"queryTokens", &l.QueryTokens, 50_000},
		{"queryCost", &l.QueryCost, 2_000_000},
		{"operationBytes", &l.OperationBytes, 48 << 20},
		{"operationSeconds", &l.OperationSeconds, 10},
		{"sharedBytes", &l.SharedBytes, 192 << 20},
		{"pageSize", &l.PageSize, 50},
		{"maxPageSize", &l.MaxPageSize, 500},
		{"orderItems", &l.OrderItems, 1000},
		{"subscriptionsPerConnection", &l.SubscriptionsPerConnection, 100},
		{"failedSignInsPerMinute", &l.FailedSignInsPerMinute, 30},
		{"requestsPerMinute", &l.RequestsPerMinute, 0},
	}
}

const (
	defaultRetention = 30 * 24 * time.Hour
	maxWorkRetention = 100 * document.MaxDuration
	maxShutdownDelay = 5 * time.Minute
)

func (s Settings) withDefaults() Settings {
	s.PlannerAutonomy = cmp.Or(s.PlannerAutonomy, domain.AutonomyAct)
	s.FeedRetention = cmp.Or(s.FeedRetention, defaultRetention)
	s.IdempotencyKeyRetention = cmp.Or(s.IdempotencyKeyRetention, defaultRetention)
	for _, limit := range s.Limits.table() {
		*limit.value = cmp.Or(*limit.value, limit.fallback)
	}
	s.Limits.PageSize = min(s.Limits.PageSize, s.Limits.MaxPageSize)
	return s
}

// ReadSettings reads a configuration file, and reports every fault in it.
func ReadSettings(source []byte) (Settings, error) {
	doc, err := document.Read("the configuration", source, 0)
	if err != nil {
		return Settings{}, err
	}
	root := doc.Root().Fields(
		"providers", "models", "defaultModel", "readableEvidence", "plannerAutonomy", "publicUrl", "allowedOrigins", "oidc", "notify", "feedRetention",
		"idempotencyKeyRetention", "workRetention", "shutdownDelay", "limits")
	s := Settings{
		Models:           llm.ReadConfig(root.Get("providers"), root.Get("models")),
		ReadableEvidence: root.Get("readableEvidence").Bool(false),
		DefaultModel:     root.Get("defaultModel").Text(),
		PlannerAutonomy:  document.Keyword(root.Get("plannerAutonomy"), "", domain.Autonomies()...),
		OIDC:             openid.ReadConfig(root.Get("oidc")),
		Notify:           notify.ReadConfig(root.Get("notify")),
		ShutdownDelay:    root.Get("shutdownDelay").Duration(0, 0, maxShutdownDelay),
		FeedRetention:    root.Get("feedRetention").Duration(0, time.Second, document.MaxDuration),
		WorkRetention:    root.Get("workRetention").Duration(0, time.Hour, maxWorkRetention),

		IdempotencyKeyRetention: root.Get("idempotencyKeyRetention").Duration(0, time.Hour, document.MaxDuration),
	}
	if public := root.Get("publicUrl"); public.Present() {
		if s.PublicURL = strings.TrimSuffix(public.Text(), "/"); originOf(s.PublicURL) == "" {
			public.Faultf("must be a URL such as https://andon.example.com")
		}
	}
	for _, allowed := range root.Get("allowedOrigins").Items() {
		origin := originOf(allowed.Text())
		_, host, _ := strings.Cut(strings.TrimSuffix(allowed.Text(), "/"), "://")
		if origin == "" || strings.ContainsAny(host, "/?#") {
			allowed.Faultf("must be one exact origin, such as https://ops.example.com, with no path or wildcard")
		}
		s.AllowedOrigins = append(s.AllowedOrigins, origin)
	}

	var keys []string
	for _, limit := range s.Limits.table() {
		keys = append(keys, limit.key)
	}
	limits := root.Get("limits").Fields(keys...)
	for _, limit := range s.Limits.table() {
		*limit.value = limits.Get(limit.key).Int(0, 1, math.MaxInt32)
	}
	return s, doc.Err()
}

// originOf returns a URL's origin as a browser writes it, or "" if it has none.
func originOf(address string) string {
	parsed, err := url.Parse(strings.ToLower(address))
	if err != nil || parsed.Host == "" || parsed.User != nil || strings.Contains(parsed.Host, "*") {
		return ""
	}
	defaultPort, ok := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
	if !ok {
		return ""
	}
	return parsed.Scheme + "://" + strings.TrimSuffix(parsed.Host, defaultPort)
}
