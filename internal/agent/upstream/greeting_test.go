package upstream_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/upstream"
	"github.com/andon/andon/internal/base/secret/secrettest"
	"github.com/andon/andon/internal/test/testenv"
)

// behind runs the test's server, as "$@", behind a script.
func behind(script string, stderr *testenv.Log) upstream.Config {
	return upstream.Config{Command: []string{"sh", "-c", script, "sh"}, Environ: os.Environ(), Stderr: stderr}
}

func TestAServerThatCannotTakeTheProbeIsGreetedTheOlderWay(t *testing.T) {
	t.Parallel()
	const restart = "started again"
	onProbe := func(then string) string {
		return `read -r first; case $first in *server/discover*) ` + then + `;; esac; { printf '%s\n' "$first"; cat; } | "$@"`
	}
	t.Run("it exits", func(t *testing.T) {
		stderr := new(testenv.Log)
		server, _ := start(t, behind(onProbe("exit 1"), stderr))
		require.Contains(t, names(t, server), "pay")
		require.Contains(t, stderr.String(), restart)
	})
	t.Run("it hangs", func(t *testing.T) {
		stderr := new(testenv.Log)
		server, _ := start(t, behind(onProbe("exec sleep 600"), stderr).GivingUpAfter(time.Second))
		require.Contains(t, names(t, server), "pay")
		require.Contains(t, stderr.String(), restart)
	})
	t.Run("it ignores the probe, and is left running", func(t *testing.T) {
		stderr := new(testenv.Log)
		server, _ := start(t, behind(onProbe(`exec "$@"`), stderr))
		require.Contains(t, names(t, server), "pay")
		require.NotContains(t, stderr.String(), restart)
	})
	t.Run("it starts after both greetings, and is left running", func(t *testing.T) {
		stderr := new(testenv.Log)
		server, _ := start(t, behind(`read -r first; read -r second; echo "sent $second" >&2; { printf '%s\n' "$first" "$second"; cat; } | "$@"`, stderr))
		require.Contains(t, names(t, server), "pay")
		require.Contains(t, stderr.Await(t, `sent (.*)\n`), `"capabilities":{}`)
		require.NotContains(t, stderr.String(), restart)
	})
	t.Run("it was only slow, and refuses the older way", func(t *testing.T) {
		config := behind(`mkdir "$ONCE" 2>/dev/null && exec sleep 600
			read -r first; case $first in *'"initialize"'*) echo '{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"No."}}'; exec cat >/dev/null;; esac
			{ printf '%s\n' "$first"; cat; } | "$@"`, new(testenv.Log))
		config.Environ = append(config.Environ, "ONCE="+t.TempDir()+"/once")
		server, _ := start(t, config.GivingUpAfter(time.Second))
		require.Contains(t, names(t, server), "pay")
	})
}

func TestWhatAServerLogsOnItsOutputIsShownAndChangesNoAnswer(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, shown string }{
		"a line":                  {`echo "paying with $ACME_KEY"`, "paying with [secret:key:"},
		"JSON that is no message": {`printf '{"level":"info","id":3}\r\n\n[1]\n[]\n"text"\n'`, "{\"level\":\"info\",\"id\":3}\n[1]\n[]\n\"text\"\n"},
		"a quoted answer":         {`printf 'got %s\n%s\n' "$(printf %s "$line" | sed s/done/other/)" "$line"; continue`, "got {"},
	} {
		t.Run(name, func(t *testing.T) {
			stderr := new(testenv.Log)
			config := behind(`echo starting; "$@" | while read -r line; do case $line in *'"done"'*) `+c.before+`;; esac; printf '%s\n' "$line"; done`, stderr)
			config.Environ = append(config.Environ, "ACME_KEY="+secrettest.Password())
			server, _ := start(t, config)
			for range 2 {
				answer := server.Call(t.Context(), "pay", nil, nil)
				require.Equal(t, upstream.Succeeded, answer.Outcome, answer.Text())
				require.Equal(t, "done", answer.Text())
			}
			server.Close()
			require.Contains(t, stderr.String(), "starting\n"+c.shown)
		})
	}
}

func TestAnAnswerAtTheEndOfALogLineIsNeverTaken(t *testing.T) {
	t.Parallel()
	for name, instead := range map[string]string{
		"a quotation":       `printf 'cached: %s\n' "$line"`,
		"a log with no end": `printf '{"id":"}\\"{"} paying... %s\n' "$line"`,
		"an error":          `printf 'got %s\n' "$(printf %s "$line" | sed 's/"result":.*/"error": {"code": 1, "message": "a \\" and a }"}}/')"`,
	} {
		t.Run(name, func(t *testing.T) {
			config := behind(`"$@" | while read -r line; do case $line in *'"done"'*) `+instead+`;; *) printf '%s\n' "$line";; esac; done`, new(testenv.Log))
			server, _ := start(t, config.DoubtingAfter(time.Millisecond))
			answer := server.Call(t.Context(), "pay", nil, nil)
			require.Equal(t, upstream.Lost, answer.Outcome)
			require.Contains(t, answer.Text(), "at the end of a log line")
			require.Contains(t, names(t, server), "pay", "the server can still be used")
		})
	}
}
