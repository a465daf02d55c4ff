package finding_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/secret/secrettest"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestASearchFindsWordsTicketsAndIDsAndIsNeverSyntax(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		refunds := place(t, w.Client, "shop", "Refunds for Northwind's café", "ACME-12", "Mend src/login.go for ann@example.com")
		rent := place(t, w.Client, "shop", "Rent or rates", "ACME-1", "Pay 12 landlords of nº5")
		for search, want := range map[string][]string{
			"northwind REFUNDS": {refunds}, "refund": {refunds}, "Northwind's": {refunds}, "café": {refunds}, "nº5": {rent},
			"acme-12": {refunds}, "ACME-1": {rent}, "acme": {refunds, rent},
			"login.go": {refunds}, "example": {refunds}, "ann@example.com": {refunds},
			rent: {rent}, strings.ToUpper(rent) + " rates": {rent}, rent + " refunds": nil,
			"  ": {refunds, rent}, "refunds rent": nil, "re": nil,
			"refunds OR rent": nil, "rent OR rates": {rent}, "-refunds": {refunds}, "!rent": {rent}, `"rent`: {rent},
			"rent:* & (": {rent}, "words:rent": nil, "NEAR(rent rates)": nil, `'\`: nil, "*": nil, "%": nil, "\u0301": nil, "² ǅ 漢字": nil,
		} {
			assert.Equal(t, want, orders(t, w.Client, client.WorkOrderFilter{Search: search}), search)
		}
		for _, long := range []string{strings.Repeat("a", 501), strings.Repeat("a ", 17)} {
			require.Equal(t, "LIMIT_EXCEEDED", Code(client.Collect(w.WorkOrders(t.Context(), client.WorkOrderFilter{Search: long}))))
		}
	})
}

func TestCardsRunsAndDecisionsAreFoundByTheirOwnWordsAndTheirItems(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		order := place(t, w.Client, "shop", "Accounts", "ACME-12", "Pay Northwind")
		place(t, w.Client, "shop", "Accounts", "ACME-13", "Pay Contoso")
		Must(w.StartRun(ctx, client.RunStartInput{Factory: "shop", Policy: "money", Task: "Audit the ledger"}))(t)
		card := w.Claim("payer").Card.ID
		raised := Must(w.EscalateCard(ctx, client.CardEscalateInput{CardID: card, Reason: "Wrong currency"}))(t).ID

		for _, search := range []string{"northwind pay", "acme-12", order, card} {
			assert.Equal(t, []string{"Pay Northwind"}, titles(t, w.Client, client.CardFilter{Search: search}), search)
			assert.Equal(t, []string{"Pay Northwind"}, tasks(t, w.Client, client.RunFilter{Search: search}), search)
			assert.Equal(t, []string{raised}, decisions(t, w.Client, client.DecisionFilter{Search: search}), search)
		}
		require.Equal(t, []string{"Audit the ledger"}, tasks(t, w.Client, client.RunFilter{Search: "ledger audit"}))
		require.Equal(t, []string{raised}, decisions(t, w.Client, client.DecisionFilter{Search: "currency"}))

		w.Edit(card, "Pay Fabrikam", "")
		require.Equal(t, []string{"Pay Fabrikam"}, titles(t, w.Client, client.CardFilter{Search: "fabrikam"}))
	})
}

func TestASearchFindsNoSecretNoInputAndNothingOfAnotherFactory(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		w.Apply(depot)
		password := secrettest.Password()
		text := "Restock with password=" + password
		for _, factory := range []string{"shop", "depot"} {
			id := place(t, w.Client, factory, text, "ACME-1", text)
			card := Must(client.Collect(w.Cards(ctx, client.CardFilter{WorkOrderID: id})))(t)[0].ID
			Must(w.EscalateCard(ctx, client.CardEscalateInput{CardID: card, Reason: text}))(t)
			Must(w.StartRun(ctx, client.RunStartInput{Factory: factory, Policy: "money", Task: text}))(t)
		}
		found := func(as *client.Client, search string) []int {
			return []int{
				len(orders(t, as, client.WorkOrderFilter{Search: search})), len(titles(t, as, client.CardFilter{Search: search})),
				len(tasks(t, as, client.RunFilter{Search: search})), len(decisions(t, as, client.DecisionFilter{Search: search})),
			}
		}
		viewer := w.Token(client.TokenRoleViewer, "shop")
		require.Equal(t, []int{2, 2, 4, 2}, found(w.Client, "restock"))
		require.Equal(t, []int{1, 1, 2, 1}, found(viewer, "restock"))
		require.Equal(t, []int{0, 0, 0, 0}, found(viewer, orders(t, w.Client, client.WorkOrderFilter{Factory: "depot"})[0]))
		require.Equal(t, []int{0, 0, 0, 0}, found(w.Client, password))
		require.Equal(t, []int{0, 0, 0, 0}, found(w.Client, "inputword"))
	})
}

func TestLabelsAreMatchedExactlyAndFaultyOnesRefused(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		create := func(own, ofItem []string) (client.WorkOrder, error) {
			return w.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: "shop", Goal: "team billing", Labels: own, Items: []client.WorkOrderItemInput{
				{Key: "a", Title: "a", Intake: "w/pay", Labels: ofItem}, {Key: "b", Title: "b", Intake: "w/pay"},
			}})
		}
		order := Must(create([]string{"team:billing", "q3", "q3"}, []string{"good first"}))(t)
		Must(create(nil, nil))(t)
		require.Equal(t, []string{"q3", "team:billing"}, order.Labels)

		for label, want := range map[string][]string{
			"team:billing": {order.ID}, "good first": {order.ID}, "team": nil, "Q3": nil, `q3","team:billing`: nil, ":": nil,
		} {
			assert.Equal(t, want, orders(t, w.Client, client.WorkOrderFilter{Label: label}), label)
		}
		require.Equal(t, []string{"a"}, titles(t, w.Client, client.CardFilter{Label: "good first"}))
		require.Equal(t, []string{"a", "b"}, titles(t, w.Client, client.CardFilter{Label: "q3"}))
		require.Equal(t, []string{order.ID}, orders(t, w.Client, client.WorkOrderFilter{Search: "Q3"}))

		for _, faulty := range []string{"", " a", "--", `a"b`, strings.Repeat("a", 65), "password: " + secrettest.Password()} {
			_, err := create(nil, []string{"fine", faulty})
			require.ErrorContains(t, err, "items[0].labels[1]", faulty)
		}
		_, err := create(make([]string, 21), nil)
		require.ErrorContains(t, err, "the limit is 20")
	})
}

// SQLite's indexes name rows by rowid, and a backup is a VACUUM.
func TestABackupOfSQLiteKeepsItsWordsWithTheirRows(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop)
	place(t, w.Client, "shop", "Rent", "ACME-1", "Pay")
	refunds := place(t, w.Client, "shop", "Refunds", "ACME-2", "Pay")
	w.Server.Stop()
	file, backup := filepath.Join(w.Deployment.Config.DataDir, "andon.db"), filepath.Join(t.TempDir(), "backup")
	require.NoError(t, store.CopySQLite(t.Context(), file, backup))
	require.NoError(t, os.WriteFile(file, Must(os.ReadFile(backup))(t), 0o600))

	_, restored := w.Replica()
	require.Equal(t, []string{refunds}, orders(t, restored, client.WorkOrderFilter{Search: "refunds"}))
}
