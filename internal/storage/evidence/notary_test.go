package evidence_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
agents: {lead: {}}
workflows:
  w:
    supervisor: {agent: lead}
    intakes: [code]
    stations:
      code: {queue: coder, routes: [ci], next: done}
      ci: {wait: {signal: green}, next: done}
`

// odd holds what a database or an encoder might refuse, normalise or escape.
const odd = "secret \x00 \u2028 \uFEFF e\u0301 \U0001F9F5 \u202E <&>"

// signed is a payload as an outside verifier reads it.
type signed struct {
	V, Seq                     int
	Subject, Prev, Type, Actor string
	At                         time.Time
	Data                       map[string]json.RawMessage
}

func publishedKeys(t *testing.T, w *World) (keys jose.JSONWebKeySet) {
	t.Helper()
	require.NoError(t, json.Unmarshal(Send(t, http.MethodGet, w.Server.URL+"/.well-known/jwks.json", "", nil).Body, &keys))
	return keys
}

func verify(compact string, keys jose.JSONWebKeySet) ([]byte, error) {
	jws, err := jose.ParseSignedCompact(compact, []jose.SignatureAlgorithm{jose.EdDSA})
	if err != nil {
		return nil, err
	}
	return jws.Verify(keys)
}

// chains verifies every stored event, and returns the payloads by subject.
func chains(t *testing.T, w *World) map[string][]signed {
	t.Helper()
	keys, bySubject, links := publishedKeys(t, w), map[string][]signed{}, map[string]string{}
	for _, row := range Must(w.Server.Engine().Store.Read.Event.Query().Order(ent.Asc(event.FieldSeq)).All(t.Context()))(t) {
		var payload signed
		require.NoError(t, json.Unmarshal(Must(verify(string(row.Jws), keys))(t), &payload))
		require.Equal(t, signed{
			V: 1, Seq: len(bySubject[row.Subject]) + 1, Subject: row.Subject, Prev: links[row.Subject], Type: row.Type,
			Actor: payload.Actor, At: row.CreatedAt.UTC(), Data: payload.Data,
		}, payload)
		require.NotEmpty(t, payload.Actor)
		require.NotContains(t, fmt.Sprintf("%s", payload.Data), "secret", "%s holds text, not its digest", row.Type)

		link := sha256.Sum256([]byte(row.Jws))
		links[row.Subject], bySubject[row.Subject] = base64.RawURLEncoding.EncodeToString(link[:]), append(bySubject[row.Subject], payload)

		changed := []byte(row.Jws)
		changed[len(changed)/2] ^= 1
		_, err := verify(string(changed), keys)
		require.Error(t, err)
	}
	return bySubject
}

func TestEveryChainVerifiesAgainstThePublishedKeys(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, data := t.Context(), Must(json.Marshal(map[string]string{"z": odd, odd: "a"}))(t)
		w.Advance(123456789 * time.Nanosecond)
		w.Remember("rules", odd)
		order := Must(w.CreateWorkOrder(ctx, client.WorkOrderCreateInput{
			Factory: "shop", Goal: odd, Items: []client.WorkOrderItemInput{{Key: "a", Title: odd, Intake: "w/code", Input: data}},
		}))(t)
		w.Claim("coder").CompleteTo("no\x00where \U0001F9F5", string(data))
		failed := w.Claim("coder")
		Must(failed.As.FailRun(ctx, client.RunFailInput{RunID: failed.ID, Code: "ODD\x00\u2028", Message: odd}))(t)
		w.RunJobs()
		run := w.Claim("coder")
		Must(run.As.Refuse(ctx, odd))(t)

		// On PostgreSQL, a replica with a key of its own signs the rest.
		w.Server.Stop()
		if w.Deployment.Redis != nil {
			w.Deployment.Config.DataDir = t.TempDir()
		}
		w.Server, w.Client = w.Replica()
		person := MakeToken(t, w.Client, "ada", client.TokenRoleOperator)
		Must(person.ClarifyRun(ctx, client.RunMessageInput{RunID: run.ID, Message: odd}))(t)
		w.Advance(time.Minute)
		Must(w.SignalCard(ctx, client.CardSignalInput{CardID: run.Card.ID, Signal: "green", Data: data}))(t)
		w.Claim("coder").Complete(string(data))

		bySubject := chains(t, w)
		types := func(subject string) (list []string) {
			for _, payload := range bySubject[subject] {
				list = append(list, payload.Type)
			}
			return list
		}
		require.Equal(t, []string{
			"run.started", "attempt.started", "executor.outcome", "provider.refusal", "run.stopped", "run.recovered", "run.requeued", "run.claimed", "run.completed",
		}, types(run.ID))
		require.Equal(t, []string{"order.created", "order.completed"}, types(order.ID))
		require.Subset(t, types(run.Card.ID), []string{"handoff.refused", "decision.opened", "decision.settled"})
		require.Equal(t, person.ID, bySubject[run.ID][5].Actor)

		stored := sha256.Sum256([]byte(w.Order(order.ID).Goal))
		require.JSONEq(t, fmt.Sprintf(`"%x"`, stored), string(bySubject[order.ID][0].Data["goalDigest"]))
		for _, key := range publishedKeys(t, w).Keys {
			require.True(t, key.IsPublic())
		}
	})
}

func TestWritersThatRaceForOneChainLeaveNoFork(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a w/code")
		card := w.CardAt("w/code").ID
		require.Equal(t, map[string]int{"": 12}, Race(12, func(int) string {
			return Code(w.SignalCard(t.Context(), client.CardSignalInput{CardID: card, Signal: "green"}))
		}))
		require.Len(t, chains(t, w)[card], 13)
	})
}
