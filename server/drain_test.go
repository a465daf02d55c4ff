package server_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

const guardedShop = shop + `    guardian: warden
agents: {warden: {model: stand-in/big}}
`

func TestShutdownClosesFeedsAndFinishesARequestUnderWay(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		guardian, thinking := llmtest.Start(t, llm.OpenAIChat), llmtest.NewBarrier()
		guardian.Reply(llmtest.Output(`{"judgment":"ALLOW","reason":"It is harmless."}`).Held(thinking))
		w := NewWorld(t, backend, guardedShop, func(d *Deployment) {
			d.Config.Settings.Models.Providers = map[string]llm.Provider{"stand-in": guardian.Provider()}
		})
		started, err := w.StartRun(t.Context(), client.RunStartInput{Factory: "shop", Policy: "open", Task: "Look"})
		require.NoError(t, err)
		cursor := Must(w.FeedCursor(t.Context()))(t)
		w.Place("a docs/write")

		var (
			attempt      client.Answer
			asking, stop sync.WaitGroup
		)
		asking.Go(func() {
			attempt, err = w.WithToken(started.Credential).Propose(t.Context(), client.Action{Name: "look", Arguments: []byte("{}")}, client.ProposeOptions{})
		})
		<-thinking.Arrived()
		connected, disconnected := context.WithCancel(t.Context())
		defer disconnected()
		for _, ended := range w.WatchCards(connected, client.FeedOptions{After: cursor, OnDisconnect: func(error) { disconnected() }}) {
			if ended == nil {
				stop.Go(w.Server.Stop)
			}
		}

		thinking.Release()
		asking.Wait()
		stop.Wait()
		require.NoError(t, err)
		require.Equal(t, client.VerdictPermitted, attempt.Verdict)
		require.Error(t, w.CheckHealth(t.Context()))
	})
}
