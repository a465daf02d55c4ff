package work_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

var gated = noRetries + `policies: {open: {actions: {read: {effect: read}}, rules: [{allow: "true"}]}}` + "\n"

var read = client.Action{Name: "read"}

func named(name, definition string) string {
	return strings.Replace(definition, "name: shop", "name: "+name, 1)
}

// startAlone starts a run with no card, and returns a client with its credential.
func startAlone(t *testing.T, w *World, api *client.Client, factory string) *client.Client {
	t.Helper()
	return api.WithToken(Must(w.StartRun(t.Context(), client.RunStartInput{Factory: factory, Policy: "open", Task: "Look"}))(t).Credential)
}

func pausedFactories(t *testing.T, w *World) (names []string) {
	t.Helper()
	for _, factory := range Must(client.Collect(w.Factories(t.Context())))(t) {
		if factory.Paused {
			names = append(names, factory.Name)
		}
	}
	return names
}

func TestAPauseOfAllStopsEverythingBeforeAnyCardHasFollowed(t *testing.T) {
	eachSoundWorld(t, gated, func(t *testing.T, w *World) {
		ctx, id := t.Context(), placeMany(w, 3)
		claim := client.RunClaimInput{Factory: "shop", Queue: "coder", IdempotencyKey: "first"}
		running := Must(w.ClaimRun(ctx, claim))(t).Run
		agent := startAlone(t, w, w.Client, "shop")
		issued := Must(agent.Propose(ctx, read, client.ProposeOptions{}))(t).Permit
		answerLost := client.ProposeOptions{Claim: true, IdempotencyKey: "lost"}
		Must(agent.Propose(ctx, read, answerLost))(t)

		pause := Must(MakeToken(t, w.Client, "maria", client.TokenRoleOperator).PauseAll(ctx))(t)
		require.Equal(t, "maria", pause.Author)
		require.Equal(t, pause, Must(w.PauseAll(ctx))(t), "a second pause changes nothing")
		require.Nil(t, w.Poll("coder"))
		require.Equal(t, "RUN_NOT_ACTIVE", Code(w.ClaimRun(ctx, claim)), "a resent claim")
		require.Contains(t, Must(agent.Propose(ctx, read, client.ProposeOptions{}))(t).Reason, "The factory is paused.")
		_, err := agent.ClaimPermit(ctx, issued.ID, client.PermitClaimInput{Action: read})
		require.ErrorContains(t, err, "the factory is paused")
		require.Equal(t, "PERMIT_INVALID", Code(agent.Propose(ctx, read, answerLost)))
		require.Equal(t, "CONFLICT", Code(w.StartRun(ctx, client.RunStartInput{Factory: "shop", Policy: "open", Task: "Look"})))
		requireSound(t, w)

		w.RunJobs()
		require.Equal(t, "BLOCKED SUPERSEDED", outcome(t, w, running.ID))
		w.Advance(20 * 24 * time.Hour)
		requireBoard(t, w, "item-0 w/code SUPERSEDED", "item-1 w/code PAUSED", "item-2 w/code PAUSED")

		require.NoError(t, w.ResumeAll(ctx))
		require.Nil(t, Must(w.AllPause(ctx))(t))
		require.Equal(t, client.VerdictPermitted, Must(agent.Propose(ctx, read, client.ProposeOptions{}))(t).Verdict)
		w.RunJobs()
		requireFinishes(t, w, id)
		require.Equal(t, []string{"definition.applied", "all.paused", "all.resumed"}, facts(t, w, Must(w.Client.Factory(ctx, "shop"))(t).ID))
	})
}

func TestNothingGetsThroughOnEitherReplicaOnceAPauseOfAllHasReturned(t *testing.T) {
	eachSoundWorld(t, gated, func(t *testing.T, w *World) {
		ctx, replicas := t.Context(), w.Replicas()
		w.Apply(named("depot", gated))
		placeMany(w, 200)
		const racers = 12
		var agents []*client.Client
		for i := range racers {
			agents = append(agents, startAlone(t, w, replicas[i%2], []string{"shop", "depot"}[i/2%2]))
		}
		getsThrough := func(i int) bool {
			if i%3 == 0 {
				return Must(replicas[i%2].ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "coder"}))(t).Run != nil
			}
			answer := Must(agents[i].Propose(ctx, read, client.ProposeOptions{Claim: i%3 == 1}))(t)
			if answer.Permit == nil || answer.Permit.Claimed {
				return answer.Permit != nil
			}
			return Code(agents[i].ClaimPermit(ctx, answer.Permit.ID, client.PermitClaimInput{Action: read})) == ""
		}
		granted := w.Server.Engine().Store.Read.Event.Query().Where(event.TypeIn("run.started", "permit.issued", "permit.claimed"))

		var returned atomic.Bool
		var atReturn int
		var firstTries sync.WaitGroup
		firstTries.Add(racers)
		results := Race(racers+1, func(i int) string {
			if i == racers {
				firstTries.Wait()
				defer returned.Store(true)
				Must(replicas[1].PauseAll(ctx))(t)
				atReturn = granted.CountX(ctx)
				return "paused"
			}
			first := getsThrough(i)
			firstTries.Done()
			for firstTries.Wait(); !returned.Load(); {
				getsThrough(i)
			}
			if !first || getsThrough(i) {
				return "wrong"
			}
			return "stopped"
		})
		require.Equal(t, map[string]int{"paused": 1, "stopped": racers}, results)
		require.Equal(t, atReturn, granted.CountX(ctx), "nothing that was under way committed later")
	})
}

func TestAPauseOfAllAndOtherPausesDoNotUndoEachOther(t *testing.T) {
	eachSoundWorld(t, gated, func(t *testing.T, w *World) {
		ctx, id := t.Context(), placeMany(w, 1)
		for _, name := range []string{"before", "during", "freed"} {
			w.Apply(named(name, gated))
		}
		Must(w.PauseWorkOrder(ctx, id))(t)
		Must(w.PauseFactory(ctx, "before"))(t)
		Must(w.PauseFactory(ctx, "freed"))(t)

		Must(w.PauseAll(ctx))(t)
		Must(w.PauseFactory(ctx, "during"))(t)
		require.True(t, Must(w.ResumeFactory(ctx, "freed"))(t).Paused)
		_, err := w.ResumeFactory(ctx, "shop")
		require.ErrorContains(t, err, "andon resume --all")
		w.Apply(named("new", gated))
		require.Equal(t, []string{"shop", "before", "during", "freed", "new"}, pausedFactories(t, w))

		require.NoError(t, w.ResumeAll(ctx))
		w.RunJobs()
		require.Equal(t, []string{"before", "during"}, pausedFactories(t, w))
		requireBoard(t, w, "item-0 w/code PAUSED")
		require.Equal(t, client.CodeConflict, client.CodeOf(w.ResumeAll(ctx)))
	})
}

func TestAPauseOfAllCoversFactoriesThatAreBeingMade(t *testing.T) {
	eachSoundWorld(t, gated, func(t *testing.T, w *World) {
		replicas := w.Replicas()
		require.Equal(t, map[string]int{"": 9}, Race(9, func(i int) string {
			if i == 4 {
				return Code(replicas[0].PauseAll(t.Context()))
			}
			return Code(replicas[i%2].ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: gated, Name: "new-" + string(rune('a'+i))}))
		}))
		require.Len(t, pausedFactories(t, w), 9)
	})
}

func TestALimitedTokenCanNeitherPauseNorResumeEverything(t *testing.T) {
	EachWorld(t, gated, func(t *testing.T, w *World) {
		limited := w.Token(client.TokenRoleOwner, "shop")
		require.Equal(t, "FORBIDDEN", Code(limited.PauseAll(t.Context())))
		require.Empty(t, pausedFactories(t, w))

		Must(w.PauseAll(t.Context()))(t)
		require.Equal(t, client.CodeForbidden, client.CodeOf(limited.ResumeAll(t.Context())))
		require.NotNil(t, Must(limited.AllPause(t.Context()))(t))
	})
}

func TestAPauseOfAllCostsTheSameHoweverMuchWorkThereIs(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var statements RequestStatements
		w := NewWorld(t, backend, noRetries, statements.Keep)
		cost := func() int {
			statements.Take()
			Must(w.PauseAll(t.Context()))(t)
			require.NoError(t, w.ResumeAll(t.Context()))
			return len(statements.Take())
		}
		idle := cost()
		placeMany(w, 100)
		require.Equal(t, idle, cost())
	})
}

func TestTheSweepFinishesAPauseOfAllWhoseReplicaStopped(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		placeMany(w, 1)
		require.NoError(t, w.Server.Engine().Store.Update(t.Context(), func(_ context.Context, tx *store.Tx) error {
			tx.Add(&ent.AllPause{ID: domain.PauseID.New(), Author: "maria", CreatedAt: tx.Now})
			return nil
		}))
		w.Advance(time.Second)
		requireBoard(t, w, "item-0 w/code PAUSED")

		// Nothing runs the other replica's jobs.
		require.NoError(t, w.Replicas()[1].ResumeAll(t.Context()))
		w.Advance(time.Minute)
		requireBoard(t, w, "item-0 w/code QUEUED")
	})
}
