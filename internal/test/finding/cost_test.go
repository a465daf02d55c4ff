package finding_test

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

const (
	manyOrders  = 100_000
	manyPermits = 1_000_000
)

// longAgo is when the history begins. It has an order every ten seconds, and a permit every second.
var longAgo = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// BenchmarkFinding times the newest page of each list, through the API.
func BenchmarkFinding(b *testing.B) {
	day := `since: "2020-01-03T00:00:00Z", until: "2020-01-04T00:00:00Z"`
	selections := map[string]string{
		"workOrders": "goal status", "cards": "title status", "runs": "task status", "decisions": "situation status",
		"permits": "createdAt approvedBy outcome proposal { action arguments }",
	}
	statuses := map[string]string{
		"workOrders": "[COMPLETED, CANCELLED]", "cards": "[DONE, DROPPED]", "runs": "[FAILED, TERMINATED, REVOKED]", "decisions": "[DECIDED, CANCELLED]",
	}
	for _, backend := range []Backend{SQLite, Postgres} {
		b.Run(string(backend), func(b *testing.B) {
			api := longHistory(b, backend)
			page := func(list, name, filter string) {
				if !strings.HasPrefix(name, "anywhere") {
					filter += ` factory: "shop"`
				}
				b.Run(list+"/"+name, func(b *testing.B) {
					query := fmt.Sprintf(`{ page: %s(filter: {%s}, last: 50) { nodes { id %s } } }`, list, filter, selections[list])
					for b.Loop() {
						var reply struct {
							Page struct{ Nodes []json.RawMessage }
						}
						require.NoError(b, api.Do(b.Context(), query, nil, &reply))
						require.NotEmpty(b, reply.Page.Nodes)
					}
				})
			}
			for _, list := range []string{"workOrders", "cards", "runs", "decisions"} {
				page(list, "all", "")
				page(list, "day", day)
				page(list, "person", `person: "person7"`)
				page(list, "ticket", `search: "acme-4711"`)
				page(list, "two_words", `search: "topic7 customer107"`)
				page(list, "word_in_1%", `search: "topic7"`)
				page(list, "word_in_2.5%", `search: "region7"`)
				page(list, "word_in_4%", `search: "shelf7"`)
				page(list, "word_in_all", `search: "invoice"`)
				page(list, "word_in_all_of_a_day", `search: "invoice", `+day)
				page(list, "word_in_the_oldest_10%", `search: "season0"`)
				page(list, "ticket_and_word_in_all", `search: "acme-4711 invoice"`)
				page(list, "statuses", "status: "+statuses[list])
				page(list, "anywhere_day", day)
				page(list, "anywhere_month", `since: "2020-01-01T00:00:00Z", until: "2020-02-01T00:00:00Z"`)
				page(list, "anywhere_statuses", "status: "+statuses[list])
				page(list, "anywhere_word_in_all", `search: "invoice"`)
			}
			page("workOrders", "anywhere_rare_status", "status: [COMPLETED]")
			page("runs", "anywhere_rare_status", "status: [FAILED]")
			page("cards", "label", `label: "team7"`)
			page("permits", "effect", "effect: [WRITE]")
			page("permits", "anywhere_day", day)
			page("workOrders", "label", `label: "team7"`)
			page("permits", "all", "")
			page("permits", "order", fmt.Sprintf(`workOrderId: "order_%032x"`, 4711))
			page("permits", "day", day)
			page("permits", "action", `action: "action7"`)
			page("permits", "failed", "outcome: FAILED")
			page("permits", "action_outcome_day", `action: "action7", outcome: SUCCEEDED, `+day)
		})
	}
}

// BenchmarkIndexedWrites times the requests that keep the indexes: an order of one item, and one action with its receipt.
func BenchmarkIndexedWrites(b *testing.B) {
	for _, backend := range []Backend{SQLite, Postgres} {
		b.Run(string(backend), func(b *testing.B) {
			server := Start(b, backend)
			api := Must(client.New(server.URL, server.OwnerToken))(b)
			Must(api.ApplyFactory(b.Context(), client.FactoryApplyInput{Definition: shop}))(b)
			b.Run("order", func(b *testing.B) {
				for b.Loop() {
					place(b, api, "shop", "Settle the invoices of March", rand.Text(), "Pay Northwind for the new shelves")
				}
			})
			b.Run("action", func(b *testing.B) {
				agent := api.WithToken(Must(api.StartRun(b.Context(), client.RunStartInput{Factory: "shop", Policy: "money", Task: "Pay"}))(b).Credential)
				for n := 0; b.Loop(); n++ {
					pay(b, agent, n)
				}
			})
		})
	}
}

func pay(b *testing.B, agent *client.Client, amount int) {
	payment := client.Action{Name: "pay", Arguments: fmt.Appendf(nil, `{"amount":%d}`, amount)}
	paid := Must(agent.Propose(b.Context(), payment, client.ProposeOptions{Claim: true}))(b)
	Must(agent.SendReceipt(b.Context(), paid.Permit.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded}))(b)
}

// longHistory does one order's work, and has the database copy its rows. All permits share one attempt.
func longHistory(b *testing.B, backend Backend) *client.Client {
	ctx, deployment := b.Context(), Deploy(b, backend)
	server := deployment.Start(b)
	api := Must(client.New(server.URL, server.OwnerToken))(b)
	Must(api.ApplyFactory(ctx, client.FactoryApplyInput{Definition: shop}))(b)
	order := place(b, api, "shop", "Accounts", "first", "Pay")
	lease := Must(api.ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "payer"}))(b)
	pay(b, api.WithToken(lease.Credential), 900)
	Must(api.EscalateCard(ctx, client.CardEscalateInput{CardID: lease.Run.Card.ID, Reason: "Look"}))(b)
	Must(api.CancelWorkOrder(ctx, order))(b)
	server.Stop()

	if backend == Postgres {
		db := Must(store.Direct(store.Config{PostgresURL: deployment.Config.DatabaseURL}))(b)
		for _, statement := range append(copies(backend), "VACUUM ANALYZE") {
			Must(db.ExecContext(ctx, statement))(b)
		}
		require.NoError(b, db.Close())
	} else {
		require.NoError(b, store.AmendSQLite(filepath.Join(deployment.Config.DataDir, "andon.db"), func(db *sql.DB) error {
			_, err := db.ExecContext(ctx, "PRAGMA journal_mode = off; PRAGMA cache_size = -500000; "+strings.Join(copies(backend), "; "))
			return err
		}))
	}
	server = deployment.Start(b)
	return Must(client.New(server.URL, server.OwnerToken))(b)
}

// copies returns the statements that make the history.
func copies(backend Backend) (statements []string) {
	digits, instant, asJSON := "printf('%%032x', %s)", "datetime(%d + n * %d, 'unixepoch') || '+00:00'", "%s"
	if backend == Postgres {
		digits, instant, asJSON = "lpad(to_hex(%s), 32, '0')", "to_timestamp(%d + n * %d)", "(%s)::json"
	}
	id := func(kind, number string) string { return "'" + kind + "_' || " + fmt.Sprintf(digits, number) }
	text := "'Settle the invoice of customer' || (n % 1000) || ' about topic' || (n % 100) || ' in region' || (n % 40) || ' on shelf' || (n % 25) || ' of season' || (n / 10000)"
	person := "'person' || (n % 50)"
	ofWork := map[string]string{
		"order_id": id("order", "n"), "item_id": id("item", "n"), "piece_id": id("card", "n"), "card_id": id("card", "n"),
		"goal": text, "title": text, "task": text, "ticket": "'ACME-' || n", "ordered_by": person, "person": person,
		"labels": fmt.Sprintf(asJSON, `'["team' || (n % 100) || '"]'`), "created_at": fmt.Sprintf(instant, longAgo.Unix(), manyPermits/manyOrders),
	}
	ofPermit := map[string]string{
		"order_id": id("order", "(n + 9) / 10"), "piece_id": id("card", "(n + 9) / 10"), "run_id": id("run", "(n + 9) / 10"),
		"action": "'action' || (n % 50)", "outcome": "CASE WHEN n % 997 = 0 THEN 'FAILED' ELSE 'SUCCEEDED' END",
		"effect": "CASE WHEN n < 100 THEN 'WRITE' ELSE 'TRANSACTION' END", "created_at": fmt.Sprintf(instant, longAgo.Unix(), 1),
	}
	insert := func(table, kind string, count int, changed map[string]string) {
		var names, values []string
		for _, column := range ent.Tables[slices.IndexFunc(ent.Tables, func(t ent.Table) bool { return t.Name == table })].Columns[1:] {
			names, values = append(names, `"`+column.Name+`"`), append(values, cmp.Or(changed[column.Name], `seed."`+column.Name+`"`))
		}
		statements = append(statements, fmt.Sprintf(`WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < %d)
			INSERT INTO %s (id, %s) SELECT %s, %s FROM (SELECT * FROM %[2]s LIMIT 1) AS seed CROSS JOIN counter`,
			count, table, strings.Join(names, ", "), id(kind, "n"), strings.Join(values, ", ")))
	}
	for _, each := range [][2]string{{"work_orders", "order"}, {"items", "item"}, {"pieces", "card"}, {"cards", "card"}, {"runs", "run"}, {"decisions", "decision"}} {
		insert(each[0], each[1], manyOrders, ofWork)
	}
	statements = append(statements,
		"UPDATE work_orders SET status = 'COMPLETED' WHERE id < "+id("order", "100"), "UPDATE runs SET status = 'FAILED' WHERE id < "+id("run", "100"))
	insert("permits", "permit", manyPermits, ofPermit)
	return statements
}
