package notify

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/definition"
)

const (
	defaultTimeout = 15 * time.Second
	// defaultInterval is for people. A webhook has none.
	defaultInterval = 10 * time.Second
	// minKeyBytes is the least that Standard Webhooks allows.
	minKeyBytes = 24
)

// Format is how a receiver wants to be told.
type Format string

// The formats.
const (
	Webhook Format = "webhook"
	Slack   Format = "slack"
	Ntfy    Format = "ntfy"
)

// forPeople reports whether the format is one that people read. They get a burst as one message, and
// hear nothing of what is settled already. A program is promised one request for every entry.
func (f Format) forPeople() bool { return f != Webhook }

// Config is one receiver, as the operator wrote it.
type Config struct {
	// Name may be empty.
	Name   string
	Format Format
	// Either URL or URLEnv is set.
	URL, URLEnv string
	// SecretEnv names the variable with a webhook's signing secret or ntfy's access token.
	SecretEnv string
	// Timeout covers one try. Zero is the default.
	Timeout time.Duration
	// Interval is the least time between two messages. Zero is the default.
	Interval time.Duration
	Route    Route
}

// Key names the receiver in the database and the log. Without a name it is a digest, too short
// to confirm a guess at the URL, that stays the same when other receivers come and go.
func (c Config) Key() string {
	digest := sha256.Sum256([]byte(c.URL + c.URLEnv))
	return cmp.Or(c.Name, fmt.Sprintf("%s-%x", c.Format, digest[:2]))
}

// ReadConfig reads the "notify" key of the server's file, and records faults in its document.
func ReadConfig(list *document.Value) []Config {
	var configs []Config
	for _, item := range list.Items() {
		var config Config
		sound := item.Clean(func() { config = readReceiver(item) })
		if sound && slices.ContainsFunc(configs, func(earlier Config) bool { return earlier.Key() == config.Key() }) {
			item.Faultf("cannot be told apart from an earlier receiver; give each a name of its own")
		}
		configs = append(configs, config)
	}
	return configs
}

// readReceiver repeats no URL or variable in a fault, since a secret may have been put there.
func readReceiver(v *document.Value) Config {
	fields := v.Fields("name", "format", "url", "urlEnv", "secretEnv", "timeout", "interval", "factories", "kinds", "events")
	config := Config{
		Name:      definition.ReadName(fields.Get("name")),
		Format:    document.Keyword(fields.Require("format"), "", Webhook, Slack, Ntfy),
		URL:       fields.Get("url").Prose(),
		URLEnv:    fields.Get("urlEnv").Variable("HOOK_URL"),
		SecretEnv: fields.Get("secretEnv").Variable("HOOK_SECRET"),
		Timeout:   fields.Get("timeout").Duration(0, 100*time.Millisecond, 5*time.Minute),
		Interval:  fields.Get("interval").Duration(0, time.Second, 24*time.Hour),
		Route:     readRoute(fields),
	}
	if fields.OneOf("url", "urlEnv") == "url" {
		if _, err := parseURL(config.URL); err != nil {
			fields.Get("url").Faultf("%v", err)
		}
	}
	if config.Format.forPeople() {
		fields.Refusef("events", "is only for a webhook; people are told of the inbox")
	}
	switch config.Format {
	case Webhook:
		fields.Require("secretEnv")
	case Slack:
		fields.Refusef("secretEnv", "is not used by Slack, whose URL is the secret; give that by urlEnv")
	}
	return config
}

func parseURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.New("must be an http or https URL")
	}
	return address, nil
}

// Receiver is a receiver that can be sent to.
type Receiver struct {
	key      string
	format   Format
	timeout  time.Duration
	interval time.Duration
	route    Route
	url      *url.URL
	signer   *standardwebhooks.Webhook
	token    string
}

// Resolve reads the receiver's variables. Its errors hold none of their values.
func (c Config) Resolve(getenv func(name string) string) (*Receiver, error) {
	for _, variable := range []string{c.URLEnv, c.SecretEnv} {
		if variable != "" && strings.TrimSpace(getenv(variable)) == "" {
			return nil, fmt.Errorf("%s is not set; set it in the server's environment", variable)
		}
	}
	if c.URLEnv != "" {
		c.URL, c.Name = strings.TrimSpace(getenv(c.URLEnv)), c.Key()
	}
	address, err := parseURL(c.URL)
	if err != nil {
		return nil, fmt.Errorf("%s %w", cmp.Or(c.URLEnv, "url"), err)
	}
	r := &Receiver{key: c.Key(), format: c.Format, timeout: cmp.Or(c.Timeout, defaultTimeout), interval: c.Interval, route: c.Route, url: address}
	if c.Format.forPeople() {
		r.interval = cmp.Or(c.Interval, defaultInterval)
	}
	secret := strings.TrimSpace(getenv(c.SecretEnv))
	if c.Format != Webhook {
		if r.token = secret; strings.ContainsFunc(secret, unicode.IsControl) {
			return nil, fmt.Errorf("%s holds a line break or another control character; copy the token again", c.SecretEnv)
		}
		return r, nil
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if err != nil || len(key) < minKeyBytes {
		return nil, fmt.Errorf(`%s must be whsec_ and then %d or more bytes in base64; make one with: echo "whsec_$(openssl rand -base64 32)"`, c.SecretEnv, minKeyBytes)
	}
	r.signer, err = standardwebhooks.NewWebhookRaw(key)
	return r, err
}
