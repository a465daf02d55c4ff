package erase_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/storage/evidence/chain"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

// requireRefused requires that an order or a run is refused for a cause, with its plan, and keeps its texts.
func requireRefused(t *testing.T, w *World, as *client.Client, id, code, cause string) {
	t.Helper()
	before := w.Dump()
	_, planErr := as.WorkOrderErasurePlan(t.Context(), id)
	_, err := as.EraseWorkOrder(t.Context(), id)
	if strings.HasPrefix(id, "run_") {
		_, planErr = as.RunErasurePlan(t.Context(), id)
		_, err = as.EraseRun(t.Context(), id)
	}
	for _, err := range []error{planErr, err} {
		require.Equal(t, code, Code(0, err))
		require.ErrorContains(t, err, cause)
	}
	require.Equal(t, strings.Count(before, marker), strings.Count(w.Dump(), marker))
}

func TestWorkThatIsStillNeededIsRefusedWithTheCauseUntilItIsNot(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		order := place(t, w, marker, "docs/pay", "a")
		requireRefused(t, w, w.Client, order, "CONFLICT", "is OPEN")
		payer := w.Claim("payer")
		paid := payer.Begin(action("pay", "invoice", marker))
		Must(w.CancelWorkOrder(ctx, order))(t)
		requireRefused(t, w, w.Client, order, "UNRESOLVED_DISPATCH", paid.Permit.ID)
		payer.Report(paid, client.ReceiptStatusSucceeded)
		requireRefused(t, w, w.Client, payer.ID, "CONFLICT", "erase the whole order, "+order)
		Must(w.EraseWorkOrder(ctx, order))(t)

		mailer := start(t, w, "money", marker)
		mailer.begin(action("mail", "to", marker))
		requireRefused(t, w, w.Client, mailer.id, "CONFLICT", "is PAUSED")
		grant := w.Grant(client.GrantCreateInput{RunID: mailer.id, Scope: client.GrantScopeFactory}).Grant
		Must(w.RevokeRun(ctx, mailer.id))(t)
		requireRefused(t, w, w.Client, mailer.id, "CONFLICT", grant.ID)
		Must(w.RevokeGrant(ctx, grant.ID))(t)
		require.Equal(t, client.ErasurePlan{Continuations: []string{}, Runs: 1, Attempts: 1, Grants: 1}, Must(w.RunErasurePlan(ctx, mailer.id))(t))
		Must(w.EraseRun(ctx, mailer.id))(t)

		base := finished(t, w, marker)
		item := Must(client.Collect(w.WorkOrderItems(ctx, base)))(t)[0].ID
		landings := client.LandingRecordInput{WorkOrderID: base, Landings: []client.LandingInput{{ItemID: item, Status: client.LandingStatusConflict, Files: []string{marker}}}}
		require.NoError(t, w.RecordLandings(ctx, landings))
		requireRefused(t, w, w.Client, base, "CONFLICT", "in the inbox")
		require.NoError(t, w.DismissConflicts(ctx, base))
		later := Must(w.CreateWorkOrder(ctx, client.WorkOrderCreateInput{
			Factory: w.Factory, Goal: "More", Items: []client.WorkOrderItemInput{{Key: "b", Title: "More", Intake: "docs/write", BuildsOn: []string{item}}},
		}))(t).ID
		requireRefused(t, w, w.Client, base, "CONFLICT", later+" builds on")
		builder := w.Claim("writer")
		builder.Complete("")
		Must(w.EraseWorkOrder(ctx, base))(t)
		require.Equal(t, "[erased]", Must(w.Dependencies(ctx, builder.ID))(t)[0].Title)

		require.ErrorContains(t, w.RecordLandings(ctx, landings), "has been erased")
		require.Equal(t, "CONFLICT", Code(w.RestartCards(ctx, payer.Card.ID)))
		require.NotEmpty(t, Code(w.RetryRun(ctx, client.RunRetryInput{RunID: mailer.id})))
		require.Empty(t, columnsWith(t, w, marker))
		requireSound(t, w)
	})
}

func TestAnOrderIsErasedWithThoseThatContinueItOrNotAtAll(t *testing.T) {
	EachWorld(t, depot, func(t *testing.T, w *World) {
		ctx := t.Context()
		w.Factory = w.Apply(shop).Name
		first := place(t, w, marker, "docs/write", "a")
		w.Claim("writer").CompleteTo("depot:docs/write", string(object("summary", marker)))
		requireRefused(t, w, w.Client, first, "CONFLICT", "as another order")

		w.Factory = "depot"
		behind := w.Claim("writer")
		behind.Complete("")
		second := behind.Card.WorkOrder.ID
		requireRefused(t, w, w.Token(client.TokenRoleOwner, "shop"), first, "FORBIDDEN", "does not reach")
		require.Equal(t, first, Must(w.WorkOrderErasurePlan(ctx, second))(t).OriginID)
		limited := Must(w.Token(client.TokenRoleOwner, "depot").WorkOrderErasurePlan(ctx, second))(t)
		require.True(t, limited.HasOrigin)
		require.Empty(t, limited.OriginID)

		require.Equal(t, client.ErasurePlan{Continuations: []string{second}, Items: 2, Runs: 2}, Must(w.WorkOrderErasurePlan(ctx, first))(t))
		Must(w.EraseWorkOrder(ctx, first))(t)
		require.Empty(t, columnsWith(t, w, marker))
		require.False(t, Must(w.WorkOrderErasurePlan(ctx, second))(t).HasOrigin)
	})
}

func TestAOnceKeyHoldsAfterItsRunIsErased(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		first := start(t, w, "money", marker)
		first.do(action("pay", "invoice", marker))
		erased := Must(MakeToken(t, w.Client, "grace", client.TokenRoleOwner).EraseRun(t.Context(), first.finish()))(t)
		require.Equal(t, &client.Erasure{CreatedAt: w.Now(), By: "grace", Finished: true}, erased.Erasure)
		require.Contains(t, requireSound(t, w), "its texts were erased by grace at 2030-01-07T09:00:00Z\n     pay (arguments not disclosed)")

		second := start(t, w, "money", "Pay again")
		require.Equal(t, client.VerdictRejected, second.begin(action("pay", "invoice", marker, "memo", "again")).Verdict)
		require.Equal(t, client.VerdictPermitted, second.begin(action("pay", "invoice", "another")).Verdict)
	})
}

func TestAnErasedTicketStillCountsAsOrderedAndCanBeBuiltOn(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		order := func(item client.WorkOrderItemInput) (client.WorkOrder, error) {
			item.Key, item.Title, item.Intake = marker, marker, "docs/write"
			return w.CreateWorkOrder(ctx, client.WorkOrderCreateInput{Factory: w.Factory, Goal: marker, Items: []client.WorkOrderItemInput{item}})
		}
		var earlier []string
		for times := range 2 {
			id := Must(order(client.WorkOrderItemInput{Ticket: marker, TimesOrdered: times, BuildsOn: earlier}))(t).ID
			w.Claim("writer").Complete("")
			Must(w.EraseWorkOrder(ctx, id))(t)
			require.Empty(t, columnsWith(t, w, marker))
			require.Equal(t, "CONFLICT", Code(order(client.WorkOrderItemInput{Ticket: marker, TimesOrdered: times})))
			known := Must(w.Tickets(ctx, w.Factory, marker))(t)
			require.Len(t, known, times+1)
			require.Equal(t, marker, known[times].Ticket, "as it was asked for")
			earlier = append(earlier, known[times].ID)
		}
		standIn := w.Server.Engine().Store.Read.Item.GetX(ctx, earlier[0]).Ticket
		require.Equal(t, "INVALID_INPUT", Code(order(client.WorkOrderItemInput{Ticket: standIn, TimesOrdered: 2})))
		requireSound(t, w)
	})
}

func TestWhatAnErasedOrdersWorkerSaysLateLeavesNoText(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, id := t.Context(), place(t, w, marker, "docs/pay", "a")
		run := w.Claim("payer")
		looked := run.Begin(action("look")).Permit
		Must(w.CancelWorkOrder(ctx, id))(t)
		Must(w.EraseWorkOrder(ctx, id))(t)

		Must(run.As.SendReceipt(ctx, looked.ID, client.ReceiptInput{Status: client.ReceiptStatusFailed, Result: object("saw", marker), Failure: marker}))(t)
		Must(run.As.AppendLog(ctx, client.RunLogAppendInput{RunID: run.ID, Log: client.LogBatchInput{Text: marker + "\n"}}))(t)
		require.Empty(t, columnsWith(t, w, marker))
		seen := client.ProposeOptions{Rationale: marker, Observation: &client.ObservationInput{Text: marker}}
		require.Equal(t, "RUN_NOT_ACTIVE", Code(run.As.Propose(ctx, action("look", "at", marker), seen)))
		require.Equal(t, "RUN_NOT_ACTIVE", Code(run.As.FailRun(ctx, client.RunFailInput{RunID: run.ID, Code: "RUNTIME_ERROR", Message: marker})))
		require.Empty(t, columnsWith(t, w, marker))
		requireSound(t, w)
	})
}

func TestWhatComesAfterAnErasureCountsAndLeavesNoText(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		run, bank := start(t, w, "money", marker), w.Token(client.TokenRoleService)
		looked, wired := run.begin(action("look")).Permit, run.do(action("wire"))
		confirm := func(status client.ReceiptStatus) {
			Must(bank.SendServiceReceipt(ctx, wired.ID, client.ServiceReceiptInput{ActionDigest: wired.ActionDigest, Status: status, Reference: marker}))(t)
		}
		confirm(client.ReceiptStatusSucceeded)
		Must(w.EraseRun(ctx, run.finish()))(t)

		late := Must(run.SendReceipt(ctx, looked.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded, Result: object("saw", marker), Failure: marker}))(t)
		require.Equal(t, client.ReceiptStatusSucceeded, late.Outcome)
		Must(run.AppendLog(ctx, client.RunLogAppendInput{RunID: run.id, Log: client.LogBatchInput{Text: marker + "\n"}}))(t)
		require.Equal(t, "RUN_NOT_ACTIVE", Code(run.Propose(ctx, action("look", "at", marker), client.ProposeOptions{})))
		confirm(client.ReceiptStatusFailed)
		require.Len(t, w.Waiting(), 1, "receipts that contradict each other still reach a person")
		Must(w.ReconcileRun(ctx, client.RunReconcileInput{RunID: run.id, PermitID: wired.ID, Happened: true, Note: marker}))(t)

		require.Empty(t, columnsWith(t, w, marker))
		require.Empty(t, markedFiles(t, w))
		requireSound(t, w)
	})
}

func TestAModelsReplyThatComesAfterAnErasureLeavesNoText(t *testing.T) {
	readable := func(d *Deployment) { d.Config.Settings.ReadableEvidence = true }
	EachModelWorld(t, talkative, func(t *testing.T, w *World, model *llmtest.Server) {
		ctx, run, slow := t.Context(), start(t, w, "guarded", marker), llmtest.NewBarrier()
		model.Reply(thinking(object("judgment", "ALLOW", "reason", marker)).Held(slow))
		answered := make(chan string)
		go func() { answered <- Code(run.Propose(ctx, action("pay", "to", marker), client.ProposeOptions{})) }()
		<-slow.Arrived()
		Must(w.RevokeRun(ctx, run.id))(t)
		Must(w.EraseRun(ctx, run.id))(t)
		slow.Release()

		require.Equal(t, "RUN_NOT_ACTIVE", <-answered)
		require.Equal(t, "[erased]", w.Server.Engine().Store.Read.ModelCall.Query().OnlyX(ctx).Reply)
		require.Empty(t, columnsWith(t, w, marker))
	}, readable)
}

func erasures(t *testing.T, w *World) int {
	t.Helper()
	return w.Server.Engine().Store.Read.Event.Query().Where(event.Type(chain.ErasedEvent)).CountX(t.Context())
}

func TestOfRacingErasuresOneIsSigned(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id, replicas := finished(t, w, marker), w.Replicas()
		require.Equal(t, map[string]int{"": 8}, Race(8, func(i int) string { return Code(replicas[i%2].EraseWorkOrder(t.Context(), id)) }))
		require.Equal(t, 2, erasures(t, w), "the order's, and its run's")
		require.Empty(t, columnsWith(t, w, marker))
	})
}

func TestAnErasureThatIsInterruptedSaysSoAndIsFinished(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		// The first commit that would blank an item fails.
		var seen, failed atomic.Bool
		w := NewWorld(t, backend, shop, WithEngine(func(config *engine.Config) {
			config.Store.OnStatement = func(_ context.Context, query string) {
				if strings.HasPrefix(query, "UPDATE items") && strings.Contains(query, `"title"`) {
					seen.Store(true)
				}
			}
			config.Store.Inject = func(at store.Point) error {
				if at == store.BeforeCommit && seen.Load() && failed.CompareAndSwap(false, true) {
					return errors.New("the power is out")
				}
				return nil
			}
		}))
		id, service := finished(t, w, marker), w.Server.Engine().Erase
		Must(w.FeedCursor(t.Context()))(t) // The feed then has nothing to commit.
		require.ErrorContains(t, service.Order(access.AsSystem(t.Context()), id), "the power is out")
		require.False(t, w.Order(id).Erasure.Finished)
		require.NotEmpty(t, columnsWith(t, w, marker))

		require.NoError(t, service.Tend(t.Context()))
		require.True(t, w.Order(id).Erasure.Finished)
		require.Empty(t, columnsWith(t, w, marker))
		require.Empty(t, markedFiles(t, w))
		requireSound(t, w)
	})
}

func TestRetentionErasesWhatHasEndedLongEnoughAgoOnceAndPassesOverWhatIsNeeded(t *testing.T) {
	month := func(d *Deployment) { d.Config.Settings.WorkRetention = 30 * 24 * time.Hour }
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, engines := t.Context(), []*engine.Engine{w.Server.Engine(), w.Server.Engine()}
		if w.Deployment.Redis != nil {
			replica, _ := w.Replica()
			engines[1] = replica.Engine()
		}
		tend := func() {
			require.Equal(t, map[string]int{"": 4}, Race(4, func(i int) string { return Code(0, engines[i%2].Erase.Tend(ctx)) }))
		}
		unsure := start(t, w, "money", "kingfisher")
		paid := unsure.begin(action("pay", "invoice", "kingfisher")).Permit
		Must(w.RevokeRun(ctx, unsure.id))(t)
		w.Advance(time.Second)
		old, oldRun := finished(t, w, marker), start(t, w, "money", marker).finish()
		w.Advance(time.Hour)
		young, live := finished(t, w, "young"), place(t, w, "live", "docs/write", "a")

		w.Advance(30*24*time.Hour - time.Hour - time.Second)
		tend()
		require.Zero(t, erasures(t, w))
		w.Advance(time.Second)
		tend()
		require.Equal(t, 3, erasures(t, w))
		require.Equal(t, &client.Erasure{CreatedAt: w.Now(), Finished: true}, w.Order(old).Erasure)
		require.NotNil(t, Must(w.Run(ctx, oldRun))(t).Erasure)
		require.Equal(t, []string{"young", "live"}, []string{w.Order(young).Goal, w.Order(live).Goal})
		require.Empty(t, columnsWith(t, w, marker))
		require.Empty(t, markedFiles(t, w))
		require.Contains(t, requireSound(t, w), "its texts were erased by the retention period")

		require.NotEmpty(t, columnsWith(t, w, "kingfisher"))
		Must(w.ReconcileRun(ctx, client.RunReconcileInput{RunID: unsure.id, PermitID: paid.ID, Happened: true, Note: "The bank has it."}))(t)
		tend()
		require.Empty(t, columnsWith(t, w, "kingfisher"))
	}, month)
}

func TestNothingIsErasedByAgeUnlessThatIsSet(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id := finished(t, w, marker)
		w.Advance(10 * 365 * 24 * time.Hour)
		require.NoError(t, w.Server.Engine().Erase.Tend(t.Context()))
		require.Equal(t, marker, w.Order(id).Goal)
	})
}
