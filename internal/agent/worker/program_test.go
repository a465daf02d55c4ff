//go:build unix

package worker_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/worker"
	"github.com/andon/andon/internal/base/secret/secrettest"
)

func TestAProgramsExitAndResultDecideItsRun(t *testing.T) {
	t.Parallel()
	const result = ` >"$ANDON_RESULT"`
	for name, test := range map[string]struct{ script, code, message string }{
		"no result":            {script: `true`},
		"empty result":         {script: `:` + result},
		"byte order mark":      {script: `printf '\357\273\277{"usage": {"cost": 0.5}}'` + result},
		"child holds the pipe": {script: `trap '' TERM; sleep 600 & exit 0`},
		"exit status":          {`echo early; seq 5000; printf 'the \033[31mcause\0' >&2; exit 3`, "RUNTIME_ERROR", "5000\nthe cause"},
		"own code":             {`echo '{"code": "CHECK_FAILED", "message": "two tests"}'` + result + `; exit 1`, "CHECK_FAILED", "two tests"},
		"own code with exit 0": {`echo '{"code": "TIMEOUT", "message": "too slow"}'` + result, "TIMEOUT", "too slow"},
		"crash while writing":  {`echo '{"arti'` + result + `; kill -9 $$`, "RUNTIME_ERROR", "signal: killed"},
		"not JSON":             {`echo done` + result, "INVALID_OUTPUT", "invalid character"},
		"unknown key":          {`echo '{"patch": "x"}'` + result, "INVALID_OUTPUT", `unknown field "patch"`},
		"two objects":          {`echo '{} {}'` + result, "INVALID_OUTPUT", "something follows"},
		"artifacts in a list":  {`echo '{"artifacts": []}'` + result, "INVALID_OUTPUT", "must be an object"},
		"oversize":             {`seq 500000` + result, "INVALID_OUTPUT", "the limit is 2097152"},
		"named pipe":           {`mkfifo "$ANDON_RESULT"`, "INVALID_OUTPUT", "not a regular file"},
		"refused by server":    {`echo '{"usage": {"cost": -1}}'` + result, "INVALID_OUTPUT", "the server refused"},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(f *fixture) {
				f.order("single/make")
				f.work(test.script)
				run := f.ended(f.started())
				require.Equal(f, test.code, run.FailureCode)
				if test.code == "" {
					require.Equal(f, client.RunStatusCompleted, run.Status)
					return
				}
				require.Contains(f, run.StopContext.Message, test.message)
				require.NotContains(f, run.StopContext.Message, "early")
				require.NotContains(f, f.log.String(), "\x1b")
			})
		})
	}
}

func TestAProgramSeesTheWorkBeforeIt(t *testing.T) {
	each(t, func(f *fixture) {
		f.order("relay/first")
		const script = `input=$(cat)
			case $input in
			*'"station":"relay/first","produces"'*) echo '{"artifacts": {"plan": 1, "shared": "card"}}' >"$ANDON_RESULT" ;;
			*'"queue":"checker"'*) echo "$input" >"$DIR/checker" ;;
			*'"station":"relay/team","produces"'*) echo '{"artifacts": {"shared": "crew"}}' >"$ANDON_RESULT" ;;
			*) echo "$input" >"$DIR/child"; echo "the child has run" ;;
			esac`
		f.work(script)
		f.config.Queue = "checker"
		f.work(script)
		f.log.Await(f, "the child has run")

		var checker, child worker.Input
		require.NoError(f, json.Unmarshal([]byte(f.read("checker")), &checker))
		require.Equal(f, map[string]json.RawMessage{"plan": []byte(`1`), "shared": []byte(`"crew"`)}, checker.Artifacts)
		require.Equal(f, "Stock the shelves", checker.Goal)
		require.NoError(f, json.Unmarshal([]byte(f.read("child")), &child))
		require.Equal(f, checker.Card.ID, child.RootCard.ID)
		require.NotEqual(f, child.Card.ID, child.RootCard.ID)
		require.JSONEq(f, `{"litres": 2}`, string(child.RootCard.Input))
	})
}

func TestAProgramGetsItsCredentialAndNoOtherSecret(t *testing.T) {
	each(t, func(f *fixture) {
		f.config.Environ = append(f.config.Environ, "ANDON_TOKEN=s3cret", "ANDON_OWNER_TOKEN=s3cret",
			"ANDON_DATABASE_URL=s3cret", "ANDON_REDIS_URL=s3cret", "CI_TOKEN="+f.config.Token, "PROVIDER_KEY=kept")
		f.order("single/make")
		f.work(`env >"$DIR/env"; ls -l "$ANDON_RUN_TOKEN_FILE" >"$DIR/listing"`)
		id := f.started()
		f.ended(id)

		env := f.read("env")
		require.NotContains(f, env, "s3cret")
		require.NotContains(f, env, f.config.Token)
		require.Subset(f, strings.Split(env, "\n"), []string{"PROVIDER_KEY=kept", "ANDON_RUN_ID=" + id, "ANDON_SERVER=" + f.config.ServerURL})
		require.Contains(f, f.read("listing"), "-rw-------")
	})
}

func TestAMissingProgramIsReportedBeforeAnyClaim(t *testing.T) {
	each(t, func(f *fixture) {
		f.order("single/make")
		f.config.Command = []string{"./no-such-program"}
		require.ErrorContains(f, worker.Run(f.Context(), f.config), "no-such-program")
		runs, err := client.Collect(f.api.Runs(f.Context(), client.RunFilter{}))
		require.NoError(f, err)
		require.Equal(f, client.RunStatusQueued, runs[0].Status)
	})
}

func TestAFailingScriptGivesAwayNoSecretOfItsOwn(t *testing.T) {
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
