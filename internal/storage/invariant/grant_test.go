package invariant_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	entgrant "github.com/andon/andon/ent/grant"
	entpermit "github.com/andon/andon/ent/permit"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/internal/test/servertest"
)

func TestEachMisuseOfAStandingGrantIsFound(t *testing.T) {
	t.Parallel()
	use := func(tx *store.Tx, grantID string) {
		tx.Record(grantID, "grant.used", store.Data{"permitId": "permit_2"})
	}
	// Each is done to a grant that has given its one permit, and is named by what must be found.
	misuses := map[string]func(ctx context.Context, tx *store.Tx, grantID string) error{
		"gave 2 permits, and may give 1": func(_ context.Context, tx *store.Tx, grantID string) error {
			use(tx, grantID)
			return nil
		},
		"gave a permit after it was revoked": func(_ context.Context, tx *store.Tx, grantID string) error {
			tx.Record(grantID, "grant.revoked", nil)
			use(tx, grantID)
			return nil
		},
		"was not made, used or revoked as its chain says": func(ctx context.Context, tx *store.Tx, _ string) error {
			return changed(tx.Grant.Set(ctx, entgrant.FieldUses, 0))
		},
		"is outside the scope or the policy": func(ctx context.Context, tx *store.Tx, _ string) error {
			return changed(tx.Permit.Set(ctx, entpermit.FieldPolicyDigest, "another"))
		},
		"does not name the grant": func(ctx context.Context, tx *store.Tx, _ string) error {
			return changed(tx.Permit.Set(ctx, entpermit.FieldGrantID, ""))
		},
	}
	asking := strings.Replace(shop, `{allow: "true"}`, `{ask: "true"}`, 1)
	for found, misuse := range misuses {
		t.Run(found, func(t *testing.T) {
			servertest.EachWorld(t, asking, func(t *testing.T, w *servertest.World) {
				w.Place("a docs/pay", "b docs/pay")
				first, second, pay := w.Claim("payer"), w.Claim("payer"), client.Action{Name: "pay", Arguments: []byte(`{"invoice": 1}`)}
				first.Begin(pay)
				grant := w.Grant(client.GrantCreateInput{RunID: first.ID, Scope: client.GrantScopeOrder, MaxUses: 1}).Grant
				require.Equal(t, client.VerdictPermitted, second.Begin(pay).Verdict)
				servertest.Must(w.FeedCursor(t.Context()))(t)
				db := w.Server.Engine().Store
				require.Empty(t, servertest.Must(invariant.Check(t.Context(), db.Read))(t).Violations)

				require.NoError(t, db.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error { return misuse(ctx, tx, grant.ID) }))
				require.Contains(t, fmt.Sprint(servertest.Must(invariant.Check(t.Context(), db.Read))(t).Violations), found)
			})
		})
	}
}
