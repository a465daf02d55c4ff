package gate_test

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAnOfferLooksAtOnlyTheLatestOfALongRecord(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		a := start(t, w, "open").heldFor(erase(1))
		require.NoError(t, w.Server.Engine().Store.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			held, err := tx.Attempt.Query().Where(attempt.RunID(a.runID)).Only(ctx)
			for i := 0; err == nil && i < 600; i++ {
				again := *held
				again.ID = domain.AttemptID.New()
				tx.Add(&again)
			}
			return err
		}))
		offer := Must(offerOf(a, client.GrantScopeFactory))(t)
		require.Equal(t, []any{500, 500, false}, []any{offer.Asked, offer.Matched, offer.Complete})
	})
}

func TestAnOfferReadsAWaitingCallOnceThoughItIsOnTheRecordToo(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		const batch = 50
		var statements RequestStatements
		w := NewWorld(t, backend, asking, statements.Keep)
		a := start(t, w, "open").heldFor(erase("first"))
		for range batch {
			start(t, w, "open").heldFor(erase("later"))
		}
		statements.Take()
		offer := Must(offerOf(a, client.GrantScopeFactory))(t)
		require.Equal(t, []int{batch, batch + 1}, []int{offer.Waiting, offer.Matched})

		readsCalls := regexp.MustCompile(`attempts\W+proposal\W`)
		reads := slices.DeleteFunc(statements.Take(), func(statement string) bool { return !readsCalls.MatchString(statement) })
		require.Len(t, reads, 3, "the held call for the draft, the batch that waits, and the held call on the record")
	})
}

func TestAnOrdersEvidenceHasTheGrantsThatGaveItPermits(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		used := grantAll(t, w, "open", erase(1), 0)
		grantAll(t, w, "open", `pay {"amount":1}`, 0)
		order := w.Place("a w/pay")
		a := take(t, w, "clerk")
		a.do(erase(2), "SUCCEEDED")
		a.do(erase(3), "SUCCEEDED")

		exports := Must(client.Collect(w.WorkOrderEvidence(t.Context(), order, client.EvidenceOptions{Disclose: true})))(t)
		require.Len(t, exports, 4, "the order, its piece, one grant and its run")
		require.Len(t, exports[2].Events, 3)
		require.Contains(t, slices.Collect(maps.Values(exports[2].Disclosures)), used.Description)
	})
}

func TestAFactorysGrantNeitherSettlesNorCoversAnotherProject(t *testing.T) {
	EachWorld(t, asking, func(t *testing.T, w *World) {
		in := func(workspace string) agent {
			worker := as(t, w, client.TokenRoleWorker)
			held := worker.post("/agent/runs", fmt.Sprintf(`{"factory":"office","policy":"open","task":"Tidy","workspace":%q}`, workspace))
			return agent{worker.holding(held.Credential), held.Run.ID, worker}
		}
		in("/srv/prod").heldFor(erase(1))
		_, made := in("/srv/toy").heldFor(erase(2)).granted(client.GrantCreateInput{Scope: client.GrantScopeFactory})
		require.Contains(t, made.Grant.Description, `It holds only in the workspace "/srv/toy".`)
		require.Empty(t, made.Settled)
		in("/srv/toy").do(erase(3), "SUCCEEDED")
		in("/srv/prod").heldFor(erase(4))
	})
}
