package finding_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestListsAreNarrowedByTimeAndByPerson(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, ann := t.Context(), w.Person("Ann", client.TokenRoleOwner)
		var ids, raised []string
		var at []time.Time
		for i, as := range []*client.Client{w.Client, ann.Client, w.Client} {
			name := fmt.Sprint("t", i)
			ids, at = append(ids, place(t, as, "shop", name, name, name)), append(at, w.Now())
			Must(w.EscalateCard(ctx, client.CardEscalateInput{CardID: w.Claim("payer").Card.ID, Reason: "Look"}))(t)
			w.RunJobs()
			raised = append(raised, w.OpenDecisions()[i].ID)
			w.Advance(time.Second)
		}
		for _, factory := range []string{"", "shop"} {
			require.Equal(t, ids[1:2], orders(t, w.Client, client.WorkOrderFilter{Factory: factory, Since: at[1], Until: at[2]}))
			require.Equal(t, []string{"t1"}, titles(t, w.Client, client.CardFilter{Factory: factory, Since: at[1], Until: at[2]}))
			require.Equal(t, []string{"t1"}, tasks(t, w.Client, client.RunFilter{Factory: factory, Since: at[1], Until: at[2]}))
			require.Equal(t, raised[1:2], decisions(t, w.Client, client.DecisionFilter{Factory: factory, Tier: []client.Tier{client.TierPerson}, Since: at[1], Until: at[2]}))
		}
		require.Equal(t, "INVALID_INPUT", Code(client.Collect(w.Runs(ctx, client.RunFilter{Since: at[2], Until: at[1]}))))
		require.Equal(t, "INVALID_INPUT", Code(client.Collect(w.Runs(ctx, client.RunFilter{Since: at[1], Until: at[1]}))))

		Must(ann.StartRun(ctx, client.RunStartInput{Factory: "shop", Policy: "money", Task: "alone"}))(t)
		Must(ann.ResolveDecision(ctx, client.DecisionResolveInput{DecisionID: raised[0], Action: "RETRY"}))(t)
		require.Equal(t, ids[1:2], orders(t, w.Client, client.WorkOrderFilter{Person: "Ann"}))
		require.Equal(t, []string{"t1"}, titles(t, w.Client, client.CardFilter{Person: "Ann"}))
		require.Equal(t, []string{"t1", "alone"}, tasks(t, w.Client, client.RunFilter{Person: "Ann"}))
		require.Equal(t, raised[:1], decisions(t, w.Client, client.DecisionFilter{Person: "Ann"}))

		settled := Must(client.Collect(w.Inbox(ctx, client.InboxFilter{Settled: true})))(t)
		require.Len(t, settled, 1)
		require.Equal(t, raised[0], settled[0].Decision.ID)
		require.Len(t, w.Waiting(), 2)
	})
}

func TestAListInOrderOfTimeIsPagedWholeInBothDirections(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		var items []string
		for i := range 60 { // They are more than a page, and all of one instant.
			items = append(items, fmt.Sprintf("k%d w/pay", i))
		}
		w.Place(items...)
		w.Advance(time.Second)
		w.Place("last w/pay")

		filter := client.RunFilter{Factory: "shop"}
		forward := tasks(t, w.Client, filter)
		require.Len(t, forward, 61)
		require.Equal(t, tasks(t, w.Client, client.RunFilter{}), forward)
		slices.Reverse(forward)
		require.Equal(t, forward, each(t, w.LatestRuns(t.Context(), filter), func(r client.RunLine) string { return r.Task }))
	})
}

func TestPermitsListWhatWasDone(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		w.Apply(depot)
		order := w.Place("a w/pay")
		run := w.Claim("payer")
		var at []time.Time
		for i, step := range [][2]string{{"refund", "SUCCEEDED"}, {"look", "SUCCEEDED"}, {"refund", "FAILED"}, {"pay", "UNKNOWN"}} {
			at = append(at, w.Now())
			run.Report(run.Begin(client.Action{Name: step[0], Arguments: fmt.Appendf(nil, `{"n":%d}`, i)}), client.ReceiptStatus(step[1]))
			w.Advance(time.Second)
		}
		done := func(as *client.Client, filter client.PermitFilter) string {
			return fmt.Sprint(each(t, as.Permits(ctx, filter), func(p client.Permit) string {
				var arguments struct{ N int }
				require.NoError(t, json.Unmarshal(p.Proposal.Arguments, &arguments))
				require.True(t, p.CreatedAt.Equal(at[arguments.N]))
				return fmt.Sprint(arguments.N)
			}))
		}
		for want, filter := range map[string]client.PermitFilter{
			"[0 1 2 3]": {WorkOrderID: order},
			"[0 2]":     {Factory: "shop", Action: "refund"},
			"[0]":       {Action: "refund", Outcome: client.ReceiptStatusSucceeded},
			"[2]":       {Outcome: client.ReceiptStatusFailed},
			"[3]":       {Outcome: client.ReceiptStatusUnknown},
			"[1]":       {Effect: []client.Effect{client.EffectRead}},
			"[1 2]":     {Factory: "shop", Since: at[1], Until: at[3]},
			"[]":        {Factory: "depot"},
		} {
			assert.Equal(t, want, done(w.Client, filter), "%+v", filter)
			if filter.Factory == "" {
				assert.Equal(t, "[]", done(w.Token(client.TokenRoleViewer, "depot"), filter), "%+v", filter)
			}
		}
	})
}

func TestACardLeadsToItsItemAndARunSaysWhenItBegan(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		place(t, w.Client, "shop", "Accounts", "ACME-12", "Pay")
		startedAt := func() *time.Time { return Must(client.Collect(w.LatestRuns(ctx, client.RunFilter{})))(t)[0].StartedAt }
		require.Nil(t, startedAt())

		w.Advance(time.Minute)
		began, run := w.Now(), w.Claim("payer")
		w.Advance(time.Minute)
		run.Ask("Which account?")
		run.Clarify("The first.")
		require.WithinDuration(t, began, *startedAt(), 0)

		var reply json.RawMessage
		require.NoError(t, w.Do(ctx, `{ cards { nodes { item { ticket input } } } }`, nil, &reply))
		require.JSONEq(t, `{"cards": {"nodes": [{"item": {"ticket": "ACME-12", "input": {"note": "inputword"}}}]}}`, string(reply))
	})
}

// A page is found by testing the nearest rows where matches are common, and from the indexes where they are not.
func TestAWordThatIsCommonInPlacesIsPagedWholeAndInOrder(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		w.Apply(depot)
		var want []string
		input := client.WorkOrderCreateInput{Factory: "shop", Goal: "Accounts"}
		for i := range 400 {
			item := client.WorkOrderItemInput{Key: fmt.Sprint("k", i), Title: fmt.Sprint("Pay ", i), Intake: "w/pay"}
			if i < 12 || i > 200 && i%10 == 0 {
				item.Ticket, item.Labels = fmt.Sprint("NORTHWIND-", i), []string{"late"}
				want = append(want, item.Title)
			}
			input.Items = append(input.Items, item)
		}
		Must(w.CreateWorkOrder(ctx, input))(t)
		place(t, w.Client, "depot", "Accounts", "NORTHWIND-1", "Not the shop's")

		viewer := w.Token(client.TokenRoleViewer, "shop")
		for _, list := range [][3]string{{"cards", `search: "northwind"`, "title"}, {"cards", `label: "late"`, "title"}, {"runs", `search: "northwind"`, "task"}} {
			for _, size := range []int{3, 20} {
				var got []string
				for before, more := "null", true; more; {
					var reply struct {
						Page struct {
							Nodes    []struct{ Text string }
							PageInfo struct {
								HasPreviousPage bool
								StartCursor     json.RawMessage
							}
						}
					}
					require.NoError(t, viewer.Do(ctx, fmt.Sprintf(`{ page: %s(filter: {%s}, last: %d, before: %s) { nodes { text: %s } pageInfo { hasPreviousPage startCursor } } }`,
						list[0], list[1], size, before, list[2]), nil, &reply))
					for _, node := range slices.Backward(reply.Page.Nodes) {
						got = slices.Insert(got, 0, node.Text)
					}
					before, more = string(reply.Page.PageInfo.StartCursor), reply.Page.PageInfo.HasPreviousPage
				}
				assert.Equal(t, want, got, "%v by %d", list, size)
			}
		}
	})
}
