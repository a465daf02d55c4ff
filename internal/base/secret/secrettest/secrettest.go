// Package secrettest makes up secrets for tests. They are put together when the test runs, so that no
// scanner takes the source for a leak.
package secrettest

import (
	"crypto/rand"
	"strings"
)

// Planted is a secret in the text that it might turn up in.
type Planted struct {
	Name string
	Text string
	// Value is the part that must not be found.
	Value string
}

const (
	digits = "0123456789"
	hex    = digits + "abcdef"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	base32 = upper + "234567"
	alnum  = lower + upper + digits
)

// random uses every letter of the alphabet before it repeats one, so that no rule finds it too regular.
func random(alphabet string, length int) string {
	var text []byte
	for len(text) < length {
		letters, dice := []byte(alphabet), make([]byte, len(alphabet))
		_, _ = rand.Read(dice) // It never fails.
		for i := range letters {
			j := int(dice[i]) % (i + 1)
			letters[i], letters[j] = letters[j], letters[i]
		}
		text = append(text, letters...)
	}
	return string(text[:length])
}

// Password returns a secret with no shape of its own.
func Password() string { return random(lower, 5) + random(digits, 3) + random(upper, 6) }

// All returns a new secret of each kind.
func All() []Planted {
	var all []Planted
	// Each text has the value in place of its "§".
	add := func(name, text, value string) {
		all = append(all, Planted{name, strings.Replace(text, "§", value, 1), value})
	}
	add("AWS access key", "AK"+"IA§", random(base32, 16))
	add("GitHub token", "gh"+"p_§", random(alnum, 36))
	add("GitHub fine-grained token", "github"+"_pat_§", random(alnum, 82))
	add("GitLab token", "gl"+"pat-§", random(alnum, 20))
	add("Slack bot token", "xo"+"xb-"+random(digits, 12)+"-"+random(digits, 12)+"-§", random(alnum, 24))
	add("Slack webhook", "https://hooks.slack"+".com/services/T"+random(upper, 8)+"/B"+random(upper, 10)+"/§", random(alnum, 24))
	add("Stripe key", "sk_"+"live_§", random(alnum, 32))
	add("OpenAI key", "sk-"+"proj-§T3Blb"+"kFJ"+random(alnum, 58), random(alnum, 58))
	add("Anthropic key", "sk-"+"ant-api03-§AA", random(alnum, 93))
	add("Google key", "AI"+"za§", random(alnum, 35))
	add("Azure client secret", "abc8"+"Q~§", random(alnum, 34))
	add("npm token", "np"+"m_§", random(alnum, 36))
	add("PyPI token", "pypi-"+"AgEIcHlwaS5vcmc§", random(alnum, 70))
	add("Hugging Face token", "h"+"f_§", random(lower+upper, 34))
	add("SendGrid key", "S"+"G."+random(alnum, 22)+".§", random(alnum, 43))
	add("Twilio key", "S"+"K§", random(hex, 32))
	add("DigitalOcean token", "dop"+"_v1_§", random(hex, 64))
	add("Shopify token", "shp"+"at_§", random(hex, 32))
	add("Databricks token", "da"+"pi§", random(hex, 32))
	add("Vault token", "hv"+"s.§", random(alnum, 95))
	add("Linear key", "lin"+"_api_§", random(alnum, 40))
	add("Datadog key", "datadog"+"_api = §", random(lower+digits, 40))
	add("JSON Web Token", "ey"+"J"+random(alnum, 30)+".ey"+"J"+random(alnum, 60)+".§", random(alnum, 43))
	add("webhook secret", "wh"+"sec_§", random(alnum, 43))
	add("private key", "-----BEGIN "+"PRIVATE KEY-----\n"+random(alnum, 64)+"\n§\nAb"+random(alnum, 9)+"=\n-----END "+"PRIVATE KEY-----", random(alnum, 64))
	add("Andon token", "andon"+"_§", random(base32, 52))
	add("Andon local token", "andon"+"_local_§", random(base32, 26))
	add("run credential", "andon"+"_run_"+random(hex, 32)+".§", random(base32, 26))
	add("password in a URL", "postgres://app:§@db.example/app", Password())
	add("token in a query", "https://api.example/v1?access_token=§&page=2", Password())
	add("bearer header", `curl -H "Authorization: Bearer §" https://api.example`, Password())
	add("basic header", "Authorization: Basic §", random(alnum, 27)+"=")
	add("key header", "X-Api-Key: §", Password())
	add("cookie", "Cookie: sid=§", Password())
	add("variable", "DB_PASSWORD=§", Password())
	add("quoted variable", "export AWS_SECRET_ACCESS_KEY='§'", random(alnum, 20)+"/"+random(alnum, 18)+"7")
	add("flag", "deploy --password § --force", Password())
	add("flag with a sign", "deploy --api-key=§", Password())
	add("curl's user", "curl -s -u admin:§ https://api.example", Password())
	add("mysql's password", "mysql -u root -p§ shop", Password())
	add("YAML", "client_secret: §", Password())
	add("JSON in text", `{"password": "§"}`, Password())
	add("XML", "<password>§</password>", Password())
	add("connection string", "Server=db;User Id=sa;Password=§;", Password())
	add("sentence", "Sign in with the password §", Password())
	return all
}

// Text returns the texts of some secrets, each on a line of its own.
func Text(planted []Planted) string {
	lines := make([]string, len(planted))
	for i, each := range planted {
		lines[i] = each.Text
	}
	return strings.Join(lines, "\n")
}

// Found names the secrets that a text gives away, in whole or in part.
func Found(planted []Planted, text string) (names []string) {
	const telling = 12
	for _, each := range planted {
		if strings.Contains(text, each.Value[:telling]) || strings.Contains(text, each.Value[len(each.Value)-telling:]) {
			names = append(names, each.Name)
		}
	}
	return names
}
