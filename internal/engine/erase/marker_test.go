package erase_test

import (
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/packed"
	"github.com/andon/andon/internal/engine/erase/columns"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

const talkative = `
format: 1
name: talkative
model: stand-in/small
agents: {chief: {}, warden: {}, planner: {}}
supervisor: {agent: chief}
planner: {agent: planner, autonomy: suggest}
scan: {remindAfter: 10s}
workflows:
  w:
    intakes: [draft, batch]
    stations:
      draft: {queue: drafter, policy: guarded, next: check, lease: 1h}
      check: {queue: checker, next: ci, lease: 1h}
      ci: {wait: {signal: green}, next: done}
      batch: {queue: batcher, next: done, lease: 1h}
policies:
  guarded:
    guardian: warden
    onDeny: reject
    actions: &actions
      mail: {effect: write}
      pay: {effect: transaction, service: service}
      typed: {effect: read, arguments: {properties: {text: {pattern: "^$"}}}}
    rules: &rules
      - {ask: action == "mail", guardian: false}
      - {allow: action != "mail"}
    totals:
      payments: {sum: 'action == "pay" ? 1 : 0', by: 'arguments.?memo.orValue("none")', max: 99, per: 1d}
  watching: {enforce: false, guardian: warden, actions: *actions, rules: *rules}
`

// planting is a world into which the marker is put, through the API, as each thing that anyone can say.
type planting struct {
	*World
	t     *testing.T
	model *llmtest.Server
	// planted has the columns that have held the marker. Some hold it only while their work is live.
	planted      map[string]bool
	orders, runs []string
}

// columnsWith lists the columns of every table that hold a text. An event is decoded first.
func columnsWith(t *testing.T, w *World, text string) (found []string) {
	t.Helper()
	for _, table := range ent.Tables {
		rows := Must(w.Server.Engine().Store.Read.QueryContext(t.Context(), `SELECT * FROM "`+table.Name+`"`))(t)
		names := Must(rows.Columns())(t)
		cells := make([]any, len(names))
		for i := range cells {
			cells[i] = new(sql.NullString)
		}
		for rows.Next() {
			require.NoError(t, rows.Scan(cells...))
			for i, name := range names {
				cell := cells[i].(*sql.NullString).String
				if name == "jws" {
					var jws packed.JWS
					require.NoError(t, jws.Scan(cell))
					cell = string(Must(base64.RawURLEncoding.DecodeString(strings.Split(string(jws), ".")[1]))(t))
				}
				if strings.Contains(strings.ToLower(cell), text) {
					found = append(found, table.Name+"."+name)
				}
			}
		}
		require.NoError(t, rows.Err())
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}

// markedFiles lists the files of the data folder that hold the marker.
// The index of words leaves out the first letters of a word where the word before has the same.
func markedFiles(t *testing.T, w *World) (found []string) {
	t.Helper()
	for _, path := range Must(filepath.Glob(filepath.Join(w.Deployment.Config.DataDir, "*")))(t) {
		if content, err := os.ReadFile(path); err == nil && strings.Contains(string(content), marker[2:]) {
			found = append(found, filepath.Base(path))
		}
	}
	return found
}

func (p *planting) look() {
	for _, column := range columnsWith(p.t, p.World, marker) {
		p.planted[column] = true
	}
}

// thinking is a reply that comes with its reasoning.
func thinking(output json.RawMessage) llmtest.Answer {
	message := object("content", string(output), "reasoning", marker)
	return llmtest.Raw("application/json", fmt.Sprintf(`{"choices": [{"finish_reason": "stop", "message": %s}]}`, message))
}

func (p *planting) propose(as *client.Client, action client.Action) client.Answer {
	p.t.Helper()
	seen := &client.ObservationInput{URL: marker, Text: marker, Data: object("cwd", "/"+marker), Image: marker}
	return Must(as.Propose(p.t.Context(), action, client.ProposeOptions{Rationale: marker, Observation: seen, Claim: true}))(p.t)
}

// throughTheGate plants it as all that an agent, a service, a guardian or a person can say of a run.
func (p *planting) throughTheGate(run *Held) {
	t, ctx := p.t, p.t.Context()
	p.model.Reply(thinking(object("judgment", "ALLOW", "reason", marker)))
	paid := p.propose(run.As, action("pay", "memo", marker, marker, "a key")).Permit
	Must(run.As.SendReceipt(ctx, paid.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded, Result: object("said", marker), Failure: marker}))(t)
	Must(p.Token(client.TokenRoleService).SendServiceReceipt(ctx, paid.ID, client.ServiceReceiptInput{ActionDigest: paid.ActionDigest, Status: client.ReceiptStatusSucceeded, Reference: marker}))(t)
	require.Equal(t, client.VerdictRejected, p.propose(run.As, action("typed", "text", marker)).Verdict)
	p.look()

	p.propose(run.As, action("mail", "to", marker))
	p.look()
	granted := p.Grant(client.GrantCreateInput{RunID: run.ID, Scope: client.GrantScopeFactory, Narrow: true})
	Must(p.RevokeGrant(ctx, granted.Grant.ID))(t)
	run.Attach()
	mailed := p.propose(run.As, action("mail", "to", marker))
	run.Report(mailed, client.ReceiptStatusUnknown)
	Must(p.ReconcileRun(ctx, client.RunReconcileInput{RunID: run.ID, PermitID: mailed.Permit.ID, Happened: true, Note: marker}))(t)
	Must(p.RetryRun(ctx, client.RunRetryInput{RunID: run.ID}))(t)
	run.Attach()
	run.Ask(marker)
	run.Clarify(marker)
}

// throughTheLadder takes one item to its end, by way of a supervisor, a person and the planner.
func (p *planting) throughTheLadder() {
	t, ctx := p.t, p.t.Context()
	id := Must(p.CreateWorkOrder(ctx, client.WorkOrderCreateInput{Factory: p.Factory, Goal: marker, Labels: []string{marker}, Items: []client.WorkOrderItemInput{
		{Key: "a", Title: marker, Intake: "w/draft", Input: object("of", marker), DependsOn: []string{marker}},
		{Key: marker, Ticket: marker, Title: marker, Labels: []string{marker}, Intake: "w/batch"},
	}}))(t).ID
	p.orders = append(p.orders, id)
	p.Claim("batcher").Complete("") // A replan needs a finished item.
	run := p.Claim("drafter")
	p.throughTheGate(run)
	Must(run.As.AppendLog(ctx, client.RunLogAppendInput{RunID: run.ID, Log: client.LogBatchInput{Text: strings.Repeat(marker+"\n", 4000)}}))(t)
	Must(p.SignalCard(ctx, client.CardSignalInput{CardID: run.Card.ID, Signal: "green", Data: object("from", marker)}))(t)
	run.Complete(string(object(marker, strings.Repeat(marker+" ", 4000)))) // It is too long for the model, and is cut.

	p.model.Reply(thinking(object("action", "HANDOFF", "destination", marker, "guidance", marker, "reason", marker)))
	p.Claim("checker").CompleteTo(marker, "")
	p.Advance(11 * time.Second)
	p.Scan()
	p.look()

	p.model.Reply(llmtest.Refusal(marker))
	Must(p.ReplanWorkOrder(ctx, id))(t)
	p.RunJobs()
	p.model.Reply(llmtest.Output(`{"items": [{"key": "b", "title": "` + marker + `", "intake": "w/draft", "guidance": "` + marker + `", "covers": ["a"]}]}`))
	Must(p.ReplanWorkOrder(ctx, id))(t)
	p.RunJobs()
	p.look()

	Must(p.ResolveDecision(ctx, client.DecisionResolveInput{DecisionID: p.OpenDecision().ID, Action: "RETRY", Guidance: marker, Reason: marker}))(t)
	retry := p.Claim("checker")
	p.look()
	retry.Complete("")

	conflict := client.LandingInput{ItemID: Must(client.Collect(p.WorkOrderItems(ctx, id)))(t)[0].ID, Status: client.LandingStatusConflict,
		Branch: marker, URL: "https://example.com/" + marker, Files: []string{marker}}
	require.NoError(t, p.RecordLandings(ctx, client.LandingRecordInput{WorkOrderID: id, Landings: []client.LandingInput{conflict}}))
	require.NoError(t, p.DismissConflicts(ctx, id))
}

// intoASetback cancels an order while its card remembers a failure that others might share.
func (p *planting) intoASetback() {
	t, ctx := p.t, p.t.Context()
	id := place(t, p.World, marker, "w/batch", "a")
	p.orders = append(p.orders, id)
	run := p.Claim("batcher")
	Must(run.As.FailRun(ctx, client.RunFailInput{RunID: run.ID, Code: "RUNTIME_ERROR", Message: marker}))(t)
	p.look()
	Must(p.CancelWorkOrder(ctx, id))(t)
}

// intoHolds leaves it in one hold that has ended, and in one that another order's card keeps open.
func (p *planting) intoHolds() {
	t, ctx := p.t, p.t.Context()
	id := place(t, p.World, marker, "w/batch", "a")
	p.orders = append(p.orders, id)
	spend := func() {
		run := p.Claim("batcher")
		Must(run.As.FailRun(ctx, client.RunFailInput{RunID: run.ID, Code: "PROVIDER_FAILED", Message: "No quota for " + marker, RetryAfter: p.Now().Add(time.Hour)}))(t)
		p.RunJobs()
	}
	spend()
	Must(p.ResumeQueue(ctx, p.Factory, "batcher"))(t)
	spend()
	place(t, p.World, "kingfisher", "w/batch", "a")
	p.Advance(time.Second)
	Must(p.CancelWorkOrder(ctx, id))(t)
}

// alone plants it in a run that has no order, and that waits long enough for a reminder.
func (p *planting) alone() {
	t, ctx := p.t, p.t.Context()
	run := start(t, p.World, "watching", marker)
	p.model.Reply(thinking(object("judgment", "ASK", "reason", marker)))
	p.propose(run.Client, action("typed"))
	Must(run.AskForClarification(ctx, marker))(t)
	p.Advance(11 * time.Second)
	p.Scan()
	Must(p.RevokeRun(ctx, run.id))(t)
	p.runs = append(p.runs, run.id)
}

func TestAMarkerInEveryErasedColumnIsInNoneAfterErasure(t *testing.T) {
	small := func(d *Deployment) {
		d.Config.Settings.ReadableEvidence = true
		d.Config.Settings.Models.Models = map[string]llm.Spec{"stand-in/small": {MaxInputTokens: 4000, MaxOutputTokens: 500}}
	}
	EachModelWorld(t, talkative, func(t *testing.T, w *World, model *llmtest.Server) {
		p, ctx := &planting{World: w, t: t, model: model, planted: map[string]bool{}}, t.Context()
		cursor := Must(w.FeedCursor(ctx))(t)
		p.throughTheLadder()
		p.alone()
		p.intoASetback()
		p.intoHolds()
		p.look()

		var erased []string
		for table, rules := range columns.Tables {
			for _, rule := range rules {
				if rule.Kept == "" {
					erased = append(erased, table+"."+rule.Columns[0])
				}
			}
		}
		slices.Sort(erased)
		require.Equal(t, erased, slices.Sorted(maps.Keys(p.planted)), "the columns that are erased, and those that the marker got into")
		onSQLite := w.Deployment.Config.DatabaseURL == ""
		require.Equal(t, onSQLite, len(markedFiles(t, w)) > 0)
		require.NotContains(t, searched(t, w, marker), 0)
		before := figures(t, w, p.orders[0])

		for _, id := range p.orders {
			Must(w.EraseWorkOrder(ctx, id))(t)
		}
		for _, id := range p.runs {
			Must(w.EraseRun(ctx, id))(t)
		}
		require.Empty(t, columnsWith(t, w, marker))
		require.Empty(t, markedFiles(t, w))
		require.Equal(t, []int{0, 0, 0, 0}, searched(t, w, marker))
		require.Equal(t, 1, searched(t, w, "kingfisher")[0])

		require.Subset(t, columnsWith(t, w, "kingfisher"), []string{"work_orders.goal", "items.input", "cards.title", "runs.task"}, "other work keeps its texts")
		require.Equal(t, before, figures(t, w, p.orders[0]))
		require.Contains(t, w.Waiting()[0], "HELD_QUEUE")
		require.Contains(t, requireSound(t, w), "its texts were erased by ")
		requireReadable(t, w, cursor)
	}, small)
}

// searched counts the orders, cards, runs and decisions that a search finds.
func searched(t *testing.T, w *World, words string) []int {
	t.Helper()
	ctx := t.Context()
	return []int{
		len(Must(client.Collect(w.WorkOrders(ctx, client.WorkOrderFilter{Search: words})))(t)),
		len(Must(client.Collect(w.Cards(ctx, client.CardFilter{Search: words})))(t)),
		len(Must(client.Collect(w.Runs(ctx, client.RunFilter{Search: words})))(t)),
		len(Must(client.Collect(w.Decisions(ctx, client.DecisionFilter{Search: words})))(t)),
	}
}

// figures is what erasure must leave of an order as it was.
func figures(t *testing.T, w *World, id string) []any {
	t.Helper()
	order := w.Order(id)
	return []any{order.Status, order.Progress, order.Usage, Must(w.OrderReport(t.Context(), id))(t).Effort, len(w.Items(id)), len(w.Ladder()), len(w.Board())}
}

// requireReadable reads all that the client can of erased work, and replays the one feed whose entries hold a text.
func requireReadable(t *testing.T, w *World, cursor string) {
	t.Helper()
	ctx := t.Context()
	read := []any{
		Must(client.Collect(w.WorkOrders(ctx, client.WorkOrderFilter{})))(t), Must(client.Collect(w.Cards(ctx, client.CardFilter{})))(t),
		Must(client.Collect(w.Decisions(ctx, client.DecisionFilter{})))(t), Must(client.Collect(w.Grants(ctx, client.GrantFilter{})))(t),
		Must(w.Queues(ctx, w.Factory))(t),
	}
	stopped := map[string]bool{}
	for _, run := range Must(client.Collect(w.Runs(ctx, client.RunFilter{})))(t) {
		log := Must(w.RunLog(ctx, run.ID, 0))(t)
		require.Contains(t, []string{"", "[erased]\n"}, log.Text)
		read = append(read, run, Must(client.Collect(w.Attempts(ctx, run.ID)))(t))
		if run.StopContext != nil {
			stopped[run.StopContext.ID] = true
		}
	}
	for update, err := range w.WatchStops(ctx, client.FeedOptions{After: cursor}) {
		require.NoError(t, err)
		read = append(read, update)
		if delete(stopped, update.Object.StopContext.ID); len(stopped) == 0 {
			break
		}
	}
	require.NotContains(t, string(Must(json.Marshal(read))(t)), marker)
	require.Zero(t, Must(w.ReplayPolicy(ctx, client.PolicyReplayInput{Definition: talkative}))(t).Proposals, "erased arguments are not judged")
}
