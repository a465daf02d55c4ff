package transport_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/graph/transport"
)

// sendRaw starts a server, and sends it the start of a request.
func sendRaw(t *testing.T, request string, handle http.HandlerFunc) net.Conn {
	t.Helper()
	listener := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := transport.NewServer(handle)
	go server.Serve(transport.CutOffStalled(listener)) //nolint:errcheck // It ends when it is closed.
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	conn, err := listener.dial(t.Context(), "", "")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	_, err = io.WriteString(conn, request)
	require.NoError(t, err)
	return conn
}

func TestAClientThatStopsReadingIsCutOffAndASlowOneIsNot(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const step, steps = 256 << 10, 20
		written := make(chan error)
		conn := sendRaw(t, "GET / HTTP/1.1\r\nHost: a\r\n\r\n", func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(time.Hour) // It is a long poll.
			_, err := w.Write(make([]byte, 2*steps*step))
			written <- err
		})
		for range steps {
			_, err := io.CopyN(io.Discard, conn, step)
			require.NoError(t, err)
			time.Sleep(4 * time.Second)
		}
		stopped := time.Now()
		require.Error(t, <-written)
		require.LessOrEqual(t, time.Since(stopped), 10*time.Second)
	})
}

func TestABodyThatTricklesIsCutOffAndALongPollIsNot(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		handle := func(w http.ResponseWriter, r *http.Request) {
			if _, err := io.ReadAll(r.Body); err != nil {
				w.WriteHeader(http.StatusBadRequest)
				return
			}
			select {
			case <-time.After(time.Hour):
			case <-r.Context().Done():
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}
		status := func(conn net.Conn) int {
			response, err := http.ReadResponse(bufio.NewReader(conn), nil)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			return response.StatusCode
		}
		require.Equal(t, http.StatusOK, status(sendRaw(t, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\n\r\nx", handle)))

		began, conn := time.Now(), sendRaw(t, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 1000\r\n\r\n", handle)
		for range 10 {
			time.Sleep(4 * time.Second)
			_, err := io.WriteString(conn, "x")
			require.NoError(t, err)
		}
		require.Equal(t, http.StatusBadRequest, status(conn))
		require.Equal(t, transport.ReadTimeout, time.Since(began))
	})
}
