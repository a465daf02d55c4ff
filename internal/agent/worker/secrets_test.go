//go:build unix

package worker_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/secret/secrettest"
)

func TestAFailingScriptGivesAwayNoSecretOfItsOwn(t *testing.T) {
	t.Parallel()
	each(t, func(f *fixture) {
		key, open := secrettest.Password(), f.gate()
		f.config.Environ = append(f.config.Environ, "ACME_KEY="+key)
		f.order("single/make")
		// The key crosses two writes, the end of the log's line, and the start of the output that is kept.
		f.work(sayCredential + `read x <"$DIR/gate"; cp "$ANDON_RUN_TOKEN_FILE" "$DIR/second"
			printf '{"message":"with %s"}' "$ACME_KEY" >"$ANDON_RESULT"
			(set -x; : "$ACME_KEY" "$(cat "$DIR/first")" "$(cat "$DIR/second")")
			printf '%4089s%.7s' "" "$ACME_KEY"; printf '%s%2038s.\n' "${ACME_KEY#???????}" "" >&2; exit 1`)
		id, first := f.pauseRun()
		f.log.Await(f, "is paused")
		f.clarify(id)
		f.log.Await(f, "goes on")
		open()

		message := f.ended(id).StopContext.Message
		require.Contains(f, message, "with [secret:key:")
		require.Contains(f, f.log.String(), "+ : [secret:key:")
		for _, secret := range []string{key[:7], key[7:], first[len(first)-20:], f.read("second")[len(first)-20:]} {
			require.NotContains(f, message+f.log.String(), secret)
		}
	})
}
