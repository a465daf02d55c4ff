package redisrelay_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/feed/redisrelay"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const (
	password = "hunter2"
	// patience only turns a hang into a failure.
	patience = 2 * time.Minute
)

func run(t *testing.T, url string, receive func(key string)) feed.Relay {
	t.Helper()
	relay, err := redisrelay.New(url, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { _ = relay.Run(t.Context(), receive) }) // Its server may be gone by the end.
	t.Cleanup(func() {
		running.Wait()
		assert.NoError(t, relay.Close())
	})
	return relay
}

// join runs two relays, and returns what waits until a new key has crossed from one to the other.
// A relay may lose a key, so that is sent until it has.
func join(t *testing.T, url string) (crosses func()) {
	t.Helper()
	var heard sync.Map
	run(t, url, func(key string) { heard.Store(key, true) })
	sender := run(t, url, func(string) {})
	return func() {
		key := rand.Text()
		require.Eventually(t, func() bool {
			sender.Send(key)
			_, crossed := heard.Load(key)
			return crossed
		}, patience, 20*time.Millisecond)
	}
}

func portOf(server *testenv.RedisServer) string {
	return server.URL[strings.LastIndex(server.URL, ":")+1:]
}

// withTLS returns the lines with which a server speaks only TLS and wants a client's certificate, and a URL's keys for that.
func withTLS(t *testing.T) (lines func(port string) string, authority, client string) {
	t.Helper()
	certificate, key := testenv.Certificate(t, t.TempDir())
	return func(port string) string {
		return fmt.Sprintf("port 0\ntls-port %s\ntls-cert-file %[2]q\ntls-ca-cert-file %[2]q\ntls-key-file %q\ntls-replication yes\n", port, certificate, key)
	}, "ssl_ca_certs=" + certificate, "ssl_certfile=" + certificate + "&ssl_keyfile=" + key
}

func TestKeysCrossOverTLSToAServerThatIsTrusted(t *testing.T) {
	t.Parallel()
	lines, authority, client := withTLS(t)
	server := testenv.RedisWith(t, func(port string) string { return lines(port) + "requirepass " + password })
	address := "://default:" + password + "@127.0.0.1:" + portOf(server) + "?"

	join(t, "rediss"+address+authority+"&"+client)()
	require.NoError(t, redisrelay.Check(t.Context(), "valkeys"+address+authority+"&"+client))
	require.ErrorContains(t, redisrelay.Check(t.Context(), "rediss"+address+client), "as ssl_ca_certs=FILE")
	require.Error(t, redisrelay.Check(t.Context(), "rediss"+address+authority), "without the client's certificate")
}

func TestKeysCrossAgainAfterSentinelHasReplacedTheMaster(t *testing.T) {
	t.Parallel()
	const secured = "requirepass " + password + "\nmasterauth " + password + "\nrepl-diskless-sync-delay 0\n"
	master := testenv.RedisWith(t, func(port string) string { return secured + "port " + port })
	replica := testenv.RedisWith(t, func(port string) string { return secured + "port " + port + "\nreplicaof 127.0.0.1 " + portOf(master) })
	direct := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + portOf(replica), Password: password})
	defer func() { require.NoError(t, direct.Close()) }()
	require.Eventually(t, func() bool {
		return strings.Contains(direct.Info(context.WithoutCancel(t.Context()), "replication").Val(), "master_link_status:up")
	}, patience, 20*time.Millisecond)
	sentinel := testenv.RedisWith(t, func(port string) string {
		return fmt.Sprintf("port %s\nrequirepass other\nsentinel monitor bells 127.0.0.1 %s 1\nsentinel auth-pass bells %s\n"+
			"sentinel known-replica bells 127.0.0.1 %s\nsentinel down-after-milliseconds bells 1000\nsentinel failover-timeout bells 3000",
			port, portOf(master), password, portOf(replica))
	})
	gone := testenv.Redis(t)
	gone.Stop()

	url := fmt.Sprintf("redis://:other@127.0.0.1:%s?master_name=bells&addr=127.0.0.1:%s&password=%s", portOf(gone), portOf(sentinel), password)
	require.NoError(t, redisrelay.Check(t.Context(), url))
	crosses := join(t, url)
	crosses()
	master.Stop()
	crosses()
}

func TestKeysCrossOverTLSToTheMasterThatSentinelNames(t *testing.T) {
	t.Parallel()
	lines, authority, client := withTLS(t)
	master := testenv.RedisWith(t, lines)
	sentinel := testenv.RedisWith(t, func(port string) string {
		return lines(port) + "sentinel monitor bells 127.0.0.1 " + portOf(master) + " 1"
	})
	join(t, "rediss://127.0.0.1:"+portOf(sentinel)+"?master_name=bells&"+authority+"&"+client)()
}

func TestAURLThatCannotBeUsedIsRefusedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	const start = "://:" + password + "@127.0.0.1:1"
	for url, remedy := range map[string]string{
		"http" + start:                                          "write it as",
		"redis" + start + "?unknown=1":                          "write it as",
		"redis" + start + "?ssl_ca_certs=%zz":                   "write it as",
		"redis" + start + "?master_name=":                       "write it as",
		"redis://:12#" + password + "@127.0.0.1":                "write it as",
		"redis://:a@127.0.0.1:1#" + password + "@127.0.0.1":     "write it as",
		"rediss://127.0.0.1:1?password=a#b&ssl_ca_certs=ca.pem": "write it as",
		"redis" + start + "?master_name=m&route_randomly=true":  "remove route_by_latency",
		"redis" + start + "?ssl_ca_certs=ca.pem":                "begin it with rediss://",
		"rediss" + start + "?ssl_ca_certs=missing.pem":          "ssl_ca_certs cannot be read",
		"rediss" + start + "?ssl_ca_certs=url.go":               "has no certificate",
		"rediss" + start + "?master_name=m&ssl_keyfile=key.pem": "ssl_certfile and ssl_keyfile cannot be used",
	} {
		_, err := redisrelay.New(url, slog.New(slog.DiscardHandler))
		require.ErrorContains(t, err, remedy, url)
		require.NotContains(t, err.Error(), password)
	}
}
