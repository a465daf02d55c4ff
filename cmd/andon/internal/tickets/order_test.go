package tickets_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/tickets"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
workflows:
  build:
    intakes: [make, check]
    stations:
      make: {queue: maker, next: done}
      check: {queue: checker, next: done}
`

const monday = "key,title,depends on\nA,Add it,\nB,Show it,a\n"

func try(t *testing.T, api *client.Client, text string, options tickets.Options) (tickets.Result, error) {
	t.Helper()
	options.Factory, options.Goal = "shop", "Ship it"
	return tickets.Order(t.Context(), api, read(t, text), options)
}

func order(t *testing.T, w *World, text string, options tickets.Options) tickets.Result {
	t.Helper()
	return Must(try(t, w.Client, text, options))(t)
}

func fates(result tickets.Result) string {
	var all []string
	for _, ticket := range result.Tickets {
		all = append(all, fmt.Sprint(ticket.Key, " ", ticket.Fate))
	}
	return strings.Join(all, ", ")
}

func TestOnlyWhatIsNewInABacklogIsOrdered(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		first := order(t, w, monday, tickets.Options{})
		require.Equal(t, "A ORDERED, B ORDERED", fates(first))
		items := Must(client.Collect(w.WorkOrderItems(t.Context(), first.ID)))(t)
		require.Equal(t, "build/make", items[1].Intake)
		require.Equal(t, []string{"A"}, items[1].DependsOn)

		resaved := Must(try(t, w.Token(client.TokenRoleOperator), `[{"key": "#b", "title": "SHOW IT"}, {"key": "a", "title": "Add it"}]`, tickets.Options{}))(t)
		require.Nil(t, resaved.WorkOrder)
		require.Equal(t, "b ORDERED_BEFORE, a ORDERED_BEFORE", fates(resaved))

		grown := order(t, w, strings.Replace(monday, "Add it", "Add it soon", 1)+"C,Test it,\n", tickets.Options{})
		require.Equal(t, "A ORDERED_BEFORE, B ORDERED_BEFORE, C ORDERED", fates(grown))
		require.Equal(t, 1, grown.Progress.Ordered)
		require.Equal(t, []string{`A was ordered before under another title: "Add it".`}, grown.Notes)
	})
}

func TestRacingSendersOrderEachTicketAtMostOnce(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		replicas := w.Replicas()
		results := Race(8, func(i int) string {
			_, err := try(t, replicas[i%2], monday+fmt.Sprintf("own%d,Its own,\n", i), tickets.Options{})
			return fmt.Sprint(err)
		})
		require.Equal(t, map[string]int{"<nil>": 8}, results)
		var ordered int
		for _, order := range Must(client.Collect(w.WorkOrders(t.Context(), client.WorkOrderFilter{})))(t) {
			ordered += order.Progress.Ordered
		}
		require.Equal(t, 2+8, ordered)
	})
}

func TestATicketIsOrderedAgainOnPurposeOrAfterACancel(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		first := order(t, w, monday, tickets.Options{})
		w.Claim("maker").Complete("{}")
		Must(w.CancelWorkOrder(t.Context(), first.ID))(t)
		require.Equal(t, "A ORDERED_BEFORE, B ORDERED", fates(order(t, w, monday, tickets.Options{})))

		repeat := order(t, w, monday, tickets.Options{Again: []string{"a"}})
		require.Equal(t, "A ORDERED, B ORDERED_BEFORE", fates(repeat))
		Must(w.CancelWorkOrder(t.Context(), repeat.ID))(t)
		require.Nil(t, order(t, w, monday, tickets.Options{}).WorkOrder, "its first order had finished it")

		require.Equal(t, "A ORDERED, B ORDERED", fates(order(t, w, monday, tickets.Options{Again: []string{tickets.All}})))
		_, err := try(t, w.Client, monday, tickets.Options{Again: []string{"Z-9"}})
		require.ErrorContains(t, err, `--again: the file has no ticket "z-9"`)
	})
}

func TestATicketBuildsOnAnEarlierOrderOnceThatIsDone(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		first := order(t, w, "key,title\nA,Add it\n", tickets.Options{})
		const next = "key,title,depends on\nB,Show it,A\nC,Test it,B\n"
		held := order(t, w, next, tickets.Options{})
		require.Equal(t, "B HELD_BACK, C HELD_BACK", fates(held))
		require.Equal(t, first.ID, held.Tickets[1].Earlier.WorkOrder.ID)

		base := held.Tickets[0].Earlier.ID
		early := client.WorkOrderItemInput{Key: "x", Title: "X", Intake: "build/make", BuildsOn: []string{base}}
		require.Equal(t, "INVALID_INPUT", Code(w.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: "shop", Goal: "X", Items: []client.WorkOrderItemInput{early}})))

		w.Claim("maker").Complete("{}")
		second := order(t, w, next, tickets.Options{})
		require.Equal(t, "B ORDERED, C ORDERED", fates(second))
		require.Equal(t, "Show it", w.Claim("maker").Card.Title)
	})
}

func TestClosedTicketsAreLeftOutAndHoldUpNothing(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		const text = "key,title,status,depends on\nA,Add it,Done,gone\nB,Show it,Open,\"A, OLD-1\"\n"
		_, err := try(t, w.Client, text, tickets.Options{})
		require.ErrorContains(t, err, `a fault: 3:1: row 3: depends on "OLD-1", which is neither in the file nor in an earlier order`)

		result := order(t, w, text, tickets.Options{Done: []string{"old-1"}, Intake: "build/check"})
		require.Equal(t, "A CLOSED, B ORDERED", fates(result))
		require.Equal(t, []string{"B does not wait for A, which is closed.", "B does not wait for OLD-1, which is closed."}, result.Notes)
		require.Equal(t, "Show it", w.Claim("checker").Card.Title)
	})
}

func TestAnotherBacklogWithTheSameKeysDoesNotPassForTheFirst(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		order(t, w, monday, tickets.Options{})
		const other = "key,title\nA,Paint it\nB,Sell it\nC,Ship it\n"
		_, err := try(t, w.Client, other, tickets.Options{})
		require.ErrorContains(t, err, `row 2: A was ordered before as "Add it", and 2 of the 2 keys`)
		require.Equal(t, "A ORDERED, B ORDERED, C ORDERED", fates(order(t, w, other, tickets.Options{Backlog: "web"})))
		require.Nil(t, order(t, w, other, tickets.Options{Backlog: "Web"}).WorkOrder)
		require.Nil(t, order(t, w, monday, tickets.Options{}).WorkOrder)
	})
}

func TestTheServersRefusalsNameTheRow(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		var many strings.Builder
		for i := range 1001 {
			fmt.Fprintf(&many, "Ticket %d\n", i)
		}
		for text, want := range map[string]string{
			"key,title,status,after\nZ,Z,done,\nA,A,,B\nB,B,,A\n": "3:1: row 3: these items wait for each other: A → B → A",
			"key,title\n" + strings.Repeat("k", 201) + ",A\n":     "2:1: row 2: its key must be one line of 1 to 200 bytes",
			"title\n" + many.String():                             "the order has 1001 items and the limit is 1000",
		} {
			_, err := try(t, w.Client, text, tickets.Options{})
			require.ErrorContains(t, err, want)
		}
		require.Empty(t, Must(client.Collect(w.WorkOrders(t.Context(), client.WorkOrderFilter{})))(t))
	})
}
