package store

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// hostTimeout is how long each of several hosts has to accept a connection. It leaves the watchdog time to try the next.
const hostTimeout = 3 * time.Second

// errPostgresURL leaves out the parser's words, which may quote the password.
var errPostgresURL = errors.New("the database URL is not valid; write it as postgres://USER:PASSWORD@HOST:PORT/NAME?sslmode=MODE")

// postgresURL is a connection string, read as libpq reads it.
type postgresURL struct {
	// hosts has what it takes to connect to each host, in the URL's order.
	hosts     []*pgconn.Config
	keepAlive net.KeepAliveConfig
	// pool is the same for pgx's pool.
	pool *pgxpool.Config
}

func parsePostgresURL(url string) (*postgresURL, error) {
	pool, err := parseRequiringTLS(url)
	if err != nil {
		return nil, err
	}
	config := &pool.ConnConfig.Config
	u := &postgresURL{hosts: splitHosts(config), keepAlive: net.KeepAliveConfig{Enable: true}, pool: pool}
	// pgx leaves the keys that it does not know to be sent to the server, as settings.
	settings := config.RuntimeParams
	for _, key := range clientKeys() {
		source, value := key.name, settings[key.name]
		if value == "" && key.variable != "" {
			source, value = "$"+key.variable, os.Getenv(key.variable)
		}
		delete(settings, key.name)
		if value == "" {
			continue
		}
		if err := key.apply(u, value); err != nil {
			return nil, fmt.Errorf("the database URL's %s cannot be used: %w", source, err)
		}
	}
	if name := settings["fallback_application_name"]; name != "" && settings["application_name"] == "" {
		settings["application_name"] = name
	}
	// lib/pq reads text and times in no other form.
	maps.DeleteFunc(settings, func(name, _ string) bool {
		return slices.Contains([]string{"fallback_application_name", "client_encoding", "datestyle"}, strings.ToLower(name))
	})
	settings["client_encoding"], settings["datestyle"] = "UTF8", "ISO, MDY"
	for _, host := range u.hosts {
		host.RuntimeParams = settings
		if len(u.hosts) > 1 && (host.ConnectTimeout == 0 || host.ConnectTimeout > hostTimeout) {
			host.ConnectTimeout = hostTimeout
		}
	}
	return u, nil
}

// parseRequiringTLS takes a URL that names no sslmode to mean require. libpq's prefer would fall back to plain text unasked.
func parseRequiringTLS(url string) (*pgxpool.Config, error) {
	separator := " " // between keyword=value pairs
	if scheme, rest, _ := strings.Cut(url, "://"); scheme == "postgres" || scheme == "postgresql" {
		if end := strings.IndexAny(rest, "@/"); end >= 0 && rest[end] == '@' {
			rest = rest[end+1:]
		}
		// Part of a password would be taken for a host or a database, and be quoted in errors.
		if strings.Contains(rest, "@") {
			return nil, fmt.Errorf("%w, with %%40 for each other @, and %%2F for a / in the password", errPostgresURL)
		}
		switch {
		case !strings.Contains(rest, "?"):
			separator = "?"
		case strings.HasSuffix(rest, "?"), strings.HasSuffix(rest, "&"):
			separator = ""
		default:
			separator = "&"
		}
	} else if !regexp.MustCompile(`^\s*\w+\s*=`).MatchString(url) {
		return nil, errPostgresURL
	}
	// Such a URL holds a private key where pgx expects the name of a file, which it would quote.
	if hasKey(url, "sslinline") {
		return nil, errors.New("the database URL's sslinline cannot be used: put the certificates and the key in files, and name those")
	}
	pool, err := pgxpool.ParseConfig(url)
	if err == nil && triesTwice(&pool.ConnConfig.Config) && !hasKey(url, "sslmode") && os.Getenv("PGSSLMODE") == "" {
		pool, err = pgxpool.ParseConfig(url + separator + "sslmode=require")
		// A last key that has no value takes what follows for one.
		if err == nil && triesTwice(&pool.ConnConfig.Config) {
			return nil, errors.New("the database URL ends in a key with no value; remove that, or add sslmode=require before it")
		}
	}
	if err != nil {
		return nil, withoutURL(err)
	}
	return pool, nil
}

// hasKey does not count a key with no value.
func hasKey(url, key string) bool {
	return regexp.MustCompile(`(^|[?&\s])` + key + `\s*=\s*'?\w`).MatchString(url)
}

// triesTwice reports whether a host is tried both with and without TLS.
func triesTwice(config *pgconn.Config) bool {
	return slices.ContainsFunc(splitHosts(config), func(host *pgconn.Config) bool {
		return slices.ContainsFunc(host.Fallbacks, func(next *pgconn.FallbackConfig) bool { return (next.TLSConfig == nil) != (host.TLSConfig == nil) })
	})
}

// withoutURL keeps what pgx says of one key's value. What it says of the syntax may quote anything.
func withoutURL(err error) error {
	parseErr, ok := errors.AsType[*pgconn.ParseConfigError](err)
	if !ok {
		return errPostgresURL
	}
	parseErr.ConnString = ""
	cause, ok := strings.CutPrefix(parseErr.Error(), "cannot parse ``: ")
	if !ok || strings.HasPrefix(cause, "failed to parse") {
		return errPostgresURL
	}
	if strings.Contains(cause, "sslmode is invalid") {
		cause += "; use verify-full, verify-ca, require or disable"
	}
	return fmt.Errorf("the database URL is not valid: %s", cause)
}

// splitHosts gives each host a configuration of its own. pgx has one list of attempts, with one or two for each host.
func splitHosts(config *pgconn.Config) (hosts []*pgconn.Config) {
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	var host *pgconn.Config
	for _, attempt := range append([]*pgconn.FallbackConfig{first}, config.Fallbacks...) {
		if host != nil && host.Host == attempt.Host && host.Port == attempt.Port {
			host.Fallbacks = append(host.Fallbacks, attempt)
			continue
		}
		host = config.Copy()
		host.Host, host.Port, host.TLSConfig, host.Fallbacks = attempt.Host, attempt.Port, attempt.TLSConfig, nil
		host.LookupFunc = resolveTo(attempt.Host) // The dialer looks it up, under the watchdog.
		hosts = append(hosts, host)
	}
	return hosts
}

func resolveTo(address string) pgconn.LookupFunc {
	return func(context.Context, string) ([]string, error) { return []string{address}, nil }
}

// clientKey is a key that is meant for the client, and that pgx does not know.
type clientKey struct {
	name string
	// variable is where libpq looks for it in the environment, if it does.
	variable string
	apply    func(u *postgresURL, value string) error
}

// clientKeys honours or refuses each key that asks for security, and ignores only those that cannot matter.
func clientKeys() []clientKey {
	const (
		noRevocation = "Andon does not read lists of revoked certificates; remove it, and name only a CA that you trust in sslrootcert"
		noOAuth      = "Andon does not sign in with OAuth; remove it, and give a password or a client certificate"
		noScramKeys  = "Andon does not sign in with SCRAM keys; remove it, and give the password"
	)
	return []clientKey{
		{"hostaddr", "PGHOSTADDR", setAddresses},
		{"ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", tlsVersion(func(c *tls.Config, version uint16) { c.MinVersion = max(version, tls.VersionTLS12) })},
		{"ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", tlsVersion(func(c *tls.Config, version uint16) { c.MaxVersion = version })},
		{"keepalives", "", number(func(c *net.KeepAliveConfig, n int) { c.Enable = n != 0 })},
		{"keepalives_idle", "", number(func(c *net.KeepAliveConfig, n int) { c.Idle = time.Duration(n) * time.Second })},
		{"keepalives_interval", "", number(func(c *net.KeepAliveConfig, n int) { c.Interval = time.Duration(n) * time.Second })},
		{"keepalives_count", "", number(func(c *net.KeepAliveConfig, n int) { c.Count = n })},

		{"gssencmode", "PGGSSENCMODE", refuse("Andon does not encrypt with GSSAPI; remove it, and use sslmode=verify-full", "disable", "prefer")},
		{"requiressl", "PGREQUIRESSL", refuse("it is obsolete; remove it, and use sslmode=require", "0")},
		{"requirepeer", "PGREQUIREPEER", refuse("Andon does not check who owns a socket; remove it, and let only PostgreSQL write to the socket's folder")},
		{"sslcrl", "PGSSLCRL", refuse(noRevocation)},
		{"sslcrldir", "PGSSLCRLDIR", refuse(noRevocation)},
		{"sslkeylogfile", "", refuse("Andon does not write out its TLS keys; remove it")},
		{"oauth_issuer", "", refuse(noOAuth)},
		{"oauth_client_id", "", refuse(noOAuth)},
		{"oauth_client_secret", "", refuse(noOAuth)},
		{"oauth_scope", "", refuse(noOAuth)},
		{"scram_client_key", "", refuse(noScramKeys)},
		{"scram_server_key", "", refuse(noScramKeys)},
		{"replication", "", refuse("Andon needs an ordinary connection; remove it", "0", "false", "off", "no")},

		{"tcp_user_timeout", "", ignore},   // The watchdog ends a silent connection.
		{"load_balance_hosts", "", ignore}, // Only the primary is used.
		{"sslcompression", "", ignore},
		{"gsslib", "", ignore},
		{"gssdelegation", "", ignore},
		// lib/pq has the first two, and Supabase prints the others.
		{"binary_parameters", "", ignore},
		{"disable_prepared_binary_result", "", ignore},
		{"pgbouncer", "", ignore},
		{"supa", "", ignore},
	}
}

func ignore(*postgresURL, string) error { return nil }

func refuse(remedy string, unless ...string) func(*postgresURL, string) error {
	return func(_ *postgresURL, value string) error {
		if slices.Contains(unless, value) {
			return nil
		}
		return errors.New(remedy)
	}
}

func number(set func(*net.KeepAliveConfig, int)) func(*postgresURL, string) error {
	return func(u *postgresURL, value string) error {
		n, err := strconv.ParseUint(value, 10, 16)
		if err != nil {
			return errors.New("give a whole number from 0 to 65535")
		}
		set(&u.keepAlive, int(n))
		return nil
	}
}

func tlsVersion(set func(*tls.Config, uint16)) func(*postgresURL, string) error {
	return func(u *postgresURL, value string) error {
		versions := map[string]uint16{"tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13}
		version, known := versions[strings.ToLower(value)]
		if !known {
			return errors.New("give TLSv1.2 or TLSv1.3")
		}
		for _, host := range u.hosts {
			for _, attempt := range append([]*pgconn.FallbackConfig{{TLSConfig: host.TLSConfig}}, host.Fallbacks...) {
				if attempt.TLSConfig != nil {
					set(attempt.TLSConfig, version)
				}
			}
		}
		return nil
	}
}

// setAddresses has each host reached at an address. Its name is still what its certificate must show.
func setAddresses(u *postgresURL, value string) error {
	addresses := strings.Split(value, ",")
	for i, address := range addresses {
		if len(addresses) != len(u.hosts) || strings.HasPrefix(u.hosts[i].Host, "/") {
			return errors.New("name one host for each address")
		}
		if address == "" {
			continue
		}
		if _, err := netip.ParseAddr(address); err != nil {
			return errors.New("give numeric IP addresses")
		}
		u.hosts[i].LookupFunc = resolveTo(address)
	}
	return nil
}
