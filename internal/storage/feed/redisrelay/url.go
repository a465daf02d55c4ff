package redisrelay

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// errURL leaves out the parser's words, which may quote the password.
var errURL = errors.New("the Redis URL is not valid; write it as redis://:PASSWORD@HOST:PORT/DB, with rediss:// for TLS, " +
	"or for Sentinel as redis://HOST:PORT?master_name=NAME&addr=HOST:PORT&password=PASSWORD")

// quietRedis keeps the library from writing to standard error. A relay reports an outage once, in our log.
var quietRedis = sync.OnceFunc(logging.Disable)

// newRedis reads go-redis's URLs, and also Valkey's schemes and redis-py's keys for certificates.
// A URL with a master_name names Sentinels.
func newRedis(address string) (*redis.Client, error) {
	u, err := url.Parse(address)
	// What follows a # in a password would be dropped, with the host or the keys after it.
	if err != nil || u.Fragment != "" {
		return nil, errURL
	}
	// A key that cannot be read would be dropped in silence, and a stray @ means that part of a password has been taken for the host.
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil || u.User == nil && u.Scheme != "unix" && strings.Contains(address, "@") && !query.Has("password") {
		return nil, errURL
	}
	files := takeFiles(query)
	u.Scheme, u.RawQuery = strings.Replace(u.Scheme, "valkey", "redis", 1), query.Encode()
	quietRedis()

	if query.Has("master_name") {
		options, err := redis.ParseFailoverURL(u.String())
		if err != nil || options.MasterName == "" {
			return nil, errURL
		}
		if options.RouteByLatency || options.RouteRandomly || options.ReplicaOnly {
			return nil, errors.New("the Redis URL asks for a replica, whose messages reach nobody else; remove route_by_latency, route_randomly and replica_only")
		}
		if err := files.addTo(options.TLSConfig); err != nil {
			return nil, err
		}
		if options.TLSConfig != nil {
			options.TLSConfig.ServerName = "" // The library would expect the first Sentinel's name of every server.
		}
		return redis.NewFailoverClient(options), nil
	}
	options, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, errURL
	}
	if err := files.addTo(options.TLSConfig); err != nil {
		return nil, err
	}
	return redis.NewClient(options), nil
}

// tlsFiles are the certificates of the authorities to trust, and the client's own with its key. Each is optional.
type tlsFiles struct{ authorities, certificate, key string }

func takeFiles(query url.Values) tlsFiles {
	take := func(name string) string {
		defer query.Del(name)
		return query.Get(name)
	}
	return tlsFiles{take("ssl_ca_certs"), take("ssl_certfile"), take("ssl_keyfile")}
}

func (f tlsFiles) addTo(config *tls.Config) error {
	if config == nil && f != (tlsFiles{}) {
		return errors.New("the Redis URL names certificates, and would not use TLS; begin it with rediss://")
	}
	if f.authorities != "" {
		text, err := os.ReadFile(f.authorities)
		if err != nil {
			return fmt.Errorf("the Redis URL's ssl_ca_certs cannot be read: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return fmt.Errorf("the Redis URL's ssl_ca_certs cannot be used: %s has no certificate in PEM form", f.authorities)
		}
	}
	if f.certificate != "" || f.key != "" {
		pair, err := tls.LoadX509KeyPair(f.certificate, cmp.Or(f.key, f.certificate))
		if err != nil {
			return fmt.Errorf("the Redis URL's ssl_certfile and ssl_keyfile cannot be used: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}
