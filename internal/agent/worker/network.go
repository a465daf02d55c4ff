package worker

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/netutil"

	"github.com/andon/andon/internal/agent/proxy"
	"github.com/andon/andon/internal/agent/wall"
)

// The ports that every contained program finds on its own loopback.
const (
	ServerPort = 17700
	ProxyPort  = 17701
)

// maxConnections, on each port, keeps one program from using up the worker's files.
const maxConnections = 256

// CanOpen reports whether a port can be one of [Config.Ports].
func CanOpen(port int) bool {
	return port >= 1024 && port <= math.MaxUint16 && port != ServerPort && port != ProxyPort
}

// proxyOf reads the usual variables that name a proxy.
func proxyOf(environ []string) func(*url.URL) (*url.URL, error) {
	value := func(name string) string {
		return cmp.Or(wall.Lookup(environ, name), wall.Lookup(environ, strings.ToLower(name)))
	}
	return (&httpproxy.Config{HTTPProxy: value("HTTP_PROXY"), HTTPSProxy: value("HTTPS_PROXY"), NoProxy: value("NO_PROXY")}).ProxyFunc()
}

// ports lists a program's ways out, in the order in which [job.serveNetwork] takes their listeners.
func (w *worker) ports() []int {
	if !w.Wall.Contains() {
		return nil
	}
	return append([]int{ServerPort, ProxyPort}, w.Ports...)
}

// throughProxy has the common tools use the worker's proxy in place of any other.
func throughProxy(environ []string) []string {
	environ = slices.DeleteFunc(environ, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasSuffix(strings.ToUpper(name), "_PROXY")
	})
	const direct = "localhost,127.0.0.1,::1"
	address := fmt.Sprint("http://127.0.0.1:", ProxyPort)
	java := fmt.Sprintf("-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%d -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%[1]d "+
		"-Daether.connector.http.useSystemProperties=true", ProxyPort)
	java = strings.TrimSpace(wall.Lookup(environ, "JAVA_TOOL_OPTIONS") + " " + java)
	// Each report of usage would stop the run to ask about its host. The person's own settings win.
	quiet := strings.Fields(`DO_NOT_TRACK=1 CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 NEXT_TELEMETRY_DISABLED=1 ASTRO_TELEMETRY_DISABLED=1
		DOTNET_CLI_TELEMETRY_OPTOUT=1 CHECKPOINT_DISABLE=1 SCARF_ANALYTICS=false`)
	return append(append(quiet, environ...),
		fmt.Sprint(EnvServer, "=http://127.0.0.1:", ServerPort), EnvContained+"=true",
		"HTTP_PROXY="+address, "HTTPS_PROXY="+address, "NO_PROXY="+direct, "http_proxy="+address, "https_proxy="+address, "no_proxy="+direct,
		"NODE_USE_ENV_PROXY=1", "YARN_HTTP_PROXY="+address, "YARN_HTTPS_PROXY="+address, "JAVA_TOOL_OPTIONS="+java,
	)
}

// serveNetwork serves a contained program's ports, until stop is called.
func (j *job) serveNetwork(listeners []net.Listener) (stop func()) {
	running, cancel := context.WithCancel(context.Background())
	allowed := &hosts{job: j, running: running}
	handlers := []http.Handler{j.relay(), proxy.New(proxy.Config{Allow: allowed.allow, Next: j.nextProxy, Refused: j.advice.add})}
	var serving sync.WaitGroup
	for i, listener := range listeners {
		listener = netutil.LimitListener(listener, maxConnections)
		context.AfterFunc(running, func() { _ = listener.Close() })
		if i >= len(handlers) {
			serving.Go(func() { proxy.Forward(running, listener, fmt.Sprint("localhost:", j.ports()[i])) })
			continue
		}
		server := &http.Server{
			Handler: handlers[i], BaseContext: func(net.Listener) context.Context { return running },
			ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
		}
		serving.Go(func() {
			_ = server.Serve(listener) // It ends when its listener is closed.
			_ = server.Close()
		})
	}
	return func() {
		cancel()
		serving.Wait()
	}
}
