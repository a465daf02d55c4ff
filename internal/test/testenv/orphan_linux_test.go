package testenv_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/testenv"
)

func TestAServiceDiesWithATestProcessThatIsKilled(t *testing.T) {
	t.Parallel()
	const victimVariable = "TESTENV_VICTIM"
	server := testenv.Redis(t)
	if os.Getenv(victimVariable) != "" {
		fmt.Println(server.URL)
		_, err := io.Copy(io.Discard, os.Stdin)
		require.NoError(t, err)
		return
	}

	self, err := os.Executable()
	require.NoError(t, err)
	victim := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), victimVariable+"=1", "TMPDIR="+t.TempDir())
	_, err = victim.StdinPipe() // Held open, so that the victim waits.
	require.NoError(t, err)
	stdout, err := victim.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, victim.Start())

	var printed string
	_, err = fmt.Fscanln(stdout, &printed)
	require.NoError(t, err)
	address, err := url.Parse(printed)
	require.NoError(t, err)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address.Host)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close()) }()
	replies := bufio.NewScanner(conn)
	fmt.Fprint(conn, "PING\r\n")
	require.True(t, replies.Scan())

	require.NoError(t, victim.Process.Kill())
	require.Error(t, victim.Wait())
	require.False(t, replies.Scan(), "the server should have hung up")
}
