package llm

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	redacted = "[redacted]"
	// minSecretLength tells a key from the placeholder that local servers are given, such as "none".
	minSecretLength = 8
)

// secrets are the credentials of one provider, the longest first.
type secrets []string

func newSecrets(key string, user *url.Userinfo) secrets {
	all := secrets{key}
	if user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		all = append(all, cmp.Or(password, user.Username()), user.String(), basic)
	}
	slices.SortFunc(all, func(a, b string) int { return len(b) - len(a) })
	return all
}

// redact leaves placeholders alone, since hiding a common word would damage an answer.
func (s secrets) redact(text string) string { return s.redactFrom(minSecretLength, text) }

// redactAll is for errors, where a word too many hidden does no harm.
func (s secrets) redactAll(text string) string { return s.redactFrom(1, text) }

func (s secrets) redactFrom(length int, text string) string {
	var pairs []string
	for _, secret := range s {
		if len(secret) >= length {
			pairs = append(pairs, secret, redacted)
		}
	}
	replacer := strings.NewReplacer(pairs...)
	// JSON can spell a secret with escapes, which whoever decodes it would undo.
	plain := jsontext.Value(text)
	if plain.Format(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) == nil {
		if hidden := replacer.Replace(string(plain)); hidden != string(plain) {
			return hidden
		}
	}
	return replacer.Replace(text)
}
