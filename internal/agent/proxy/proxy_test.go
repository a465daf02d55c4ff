package proxy_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/proxy"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// served is a proxy that notes what it is asked, and refuses hosts that start with "no".
type served struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
}

func serve(t *testing.T, next *url.URL) *served {
	t.Helper()
	s := &served{}
	s.Server = httptest.NewServer(proxy.New(proxy.Config{
		Allow: func(_ context.Context, to proxy.Destination) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.asked = append(s.asked, to.String()); strings.HasPrefix(to.Host, "no") {
				return errors.New("ask a person\r\nSet-Cookie: a=b")
			}
			return nil
		},
		Next: func(*url.URL) (*url.URL, error) { return next, nil }, Refused: func(string) {},
	}))
	t.Cleanup(s.Close)
	return s
}

// send writes a request as it stands, and returns the status and the body of the answer, which sets no cookie.
func (s *served) send(t *testing.T, request string) (status, body string) {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.Listener.Addr().String())
	require.NoError(t, err)
	defer func() { _ = conn.Close() }()
	_, err = io.WriteString(conn, request)
	require.NoError(t, err)
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer func() { _ = answer.Body.Close() }()
	content, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	require.Empty(t, answer.Cookies())
	return answer.Status, string(content)
}

func site(t *testing.T, start func(http.Handler) *httptest.Server) *httptest.Server {
	t.Helper()
	server := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "site %s", r.Host) }))
	t.Cleanup(server.Close)
	return server
}

func TestAnAllowedSiteIsReachedWithAndWithoutTLSAndThroughAnotherProxy(t *testing.T) {
	t.Parallel()
	outer := serve(t, nil)
	next, err := url.Parse(outer.URL)
	require.NoError(t, err)
	inner := serve(t, next)
	through, err := url.Parse(inner.URL)
	require.NoError(t, err)

	var hosts []string
	for _, server := range []*httptest.Server{site(t, httptest.NewServer), site(t, httptest.NewTLSServer)} {
		server.Client().Transport.(*http.Transport).Proxy = http.ProxyURL(through)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		require.NoError(t, err)
		answer, err := server.Client().Do(request)
		require.NoError(t, err)
		body, err := io.ReadAll(answer.Body)
		require.NoError(t, errors.Join(err, answer.Body.Close()))
		hosts = append(hosts, server.Listener.Addr().String())
		require.Equal(t, "site "+hosts[len(hosts)-1], string(body))
	}
	require.Equal(t, hosts, inner.asked)
	require.Equal(t, hosts, outer.asked)
}

func TestWhatIsSentBeforeATunnelOpensIsNotLost(t *testing.T) {
	t.Parallel()
	address := site(t, httptest.NewServer).Listener.Addr().String()
	_, body := serve(t, nil).send(t, "CONNECT "+address+" HTTP/1.1\r\nHost: x\r\n\r\nGET / HTTP/1.0\r\nHost: early\r\n\r\n")
	require.Contains(t, body, "site early")
}

func TestARefusalGivesItsReasonInTheStatusLineAndAsText(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	for _, request := range []string{"CONNECT NO.Example.test.:0443 HTTP/1.1", "GET http://no.example.test/ HTTP/1.1"} {
		status, body := s.send(t, request+"\r\nHost: x\r\n\r\n")
		require.Regexp(t, `^403 ask a person`, status)
		require.Contains(t, body, "ask a person")
	}
	require.Equal(t, []string{"no.example.test:443", "no.example.test:80"}, s.asked, "a host has one spelling")
}

func TestAHostThatCouldBeReadInTwoWaysIsNotAskedAbout(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	for _, request := range []string{"CONNECT 0x7f.1:1", "CONNECT 2130706433:1", "CONNECT 127.0.0.1", "CONNECT 127.0.0.1:65537", "GET /", "GET ftp://127.0.0.1:1/"} {
		status, _ := s.send(t, request+" HTTP/1.1\r\nHost: x\r\n\r\n")
		require.Regexp(t, `^403 `, status, request)
	}
	require.Empty(t, s.asked)
}

func TestAnAllowedNameCannotLeadToThisMachineOrToAnotherSiteOfItsAddress(t *testing.T) {
	t.Parallel()
	s, address := serve(t, nil), site(t, httptest.NewServer).Listener.Addr().String()
	named := strings.Replace(address, "127.0.0.1", "localhost", 1)
	for _, request := range []string{"CONNECT " + named, "GET http://" + named + "/"} {
		_, body := s.send(t, request+" HTTP/1.1\r\nHost: x\r\n\r\n")
		require.Contains(t, body, "does not let the name localhost lead to")
	}
	_, body := s.send(t, "GET http://"+address+"/ HTTP/1.1\r\nHost: other.test\r\n\r\n")
	require.Equal(t, "site "+address, body)
}
