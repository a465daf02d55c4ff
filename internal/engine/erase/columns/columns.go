// Package columns says of every column that can hold text whether erasure removes it, and how, or why it stays.
//
// A test holds the list to ent's schema, so a new column must be added to it. One that is erased must also
// be planted by the test of package erase, and a new table of them be found in that package's rows.go.
package columns

import (
	"encoding/json"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
)

// Why columns are kept.
const (
	identifiers = "identifiers, which Andon makes"
	codes       = "statuses and codes"
	names       = "names, which other rows or signed events refer to"
	digests     = "digests, which the signed events and the guards against repeats need"
	figures     = "counts, limits and amounts"
	signed      = "signed, and never rewritten"
	notWork     = "belongs to a factory or to the server, and to no work"
)

// Tables classifies every text, JSON and bytes column.
var Tables = map[string][]Rule{
	"work_orders": {
		erased("goal", func(r *ent.WorkOrder) { text(&r.Goal) }),
		erased("labels", func(r *ent.WorkOrder) { r.Labels = nil }),
		kept(identifiers, "id pause_decision_id open_replan_id seen_cause_id orderer_id"),
		kept(names, "factory ordered_by erased_by"), kept(codes, "status autonomy"), kept(digests, "chain_link"), kept(figures, "budget"),
	},
	"items": {
		erased("key", func(r *ent.Item) { r.Key = StandIn(r.OrderID, r.Key) }),
		erased("depends_on", dependencies),
		erased("ticket", func(r *ent.Item) { r.Ticket = StandIn(r.Factory, r.Ticket) }),
		erased("title", func(r *ent.Item) { text(&r.Title) }),
		erased("labels", func(r *ent.Item) { r.Labels = nil }),
		erased("input", func(r *ent.Item) { value(&r.Input) }),
		erased("guidance", func(r *ent.Item) { text(&r.Guidance) }),
		erased("unmet_reason", func(r *ent.Item) { text(&r.UnmetReason) }),
		erased("landing", func(r *ent.Item) { landing(r.Landing) }),
		kept(identifiers, "id order_id replan_id card_id blocked_by dependents covers covered_by lineage builds_on"),
		kept(names, "factory intake"), kept(codes, "status"),
	},
	"pieces": {
		kept(identifiers, "id order_id item_id"), kept(names, "factory called left"),
		kept(figures, "entries workflow_asks claim"), kept(digests, "chain_link"),
	},
	"cards": {
		erased("title", func(r *ent.Card) { text(&r.Title) }),
		erased("input", func(r *ent.Card) { value(&r.Input) }),
		erased("artifacts", func(r *ent.Card) { artifacts(&r.Artifacts) }),
		erased("status_reason", func(r *ent.Card) { text(&r.StatusReason) }),
		erased("guidance", func(r *ent.Card) { text(&r.Guidance) }),
		erased("cause", func(r *ent.Card) { r.Cause = nil }),
		erased("last_failure", func(r *ent.Card) { failure(r.LastFailure) }),
		erased("setback", func(r *ent.Card) { r.Setback, r.Likeness = nil, "" }),
		erased("signals", func(r *ent.Card) { r.Signals = nil }),
		erased("refusals", func(r *ent.Card) { each(r.Refusals, refusal) }),
		kept(identifiers, "id order_id piece_id parent_id run_id cause_id children continued_as_id"),
		kept(names, "factory workflow station trail"), kept(codes, "status awaits"), kept(digests, "likeness commits"),
	},
	"runs": {
		erased("task", func(r *ent.Run) { text(&r.Task) }),
		erased("workspace", func(r *ent.Run) { text(&r.Workspace) }),
		erased("guidance", func(r *ent.Run) { text(&r.Guidance) }),
		erased("route", func(r *ent.Run) { text(&r.Route) }), // as a worker wrote it
		erased("messages", func(r *ent.Run) { each(r.Messages, func(e *domain.RunMessage) { text(&e.Text) }) }),
		erased("approvals", func(r *ent.Run) { each(r.Approvals, func(e *domain.Approval) { text(&e.Folder) }) }),
		erased("last_failure", func(r *ent.Run) { failure(r.LastFailure) }),
		erased("recent_calls", func(r *ent.Run) { r.RecentCalls = nil }),
		erased("held_proposal", func(r *ent.Run) { proposal(r.HeldProposal) }),
		erased("artifacts", func(r *ent.Run) { artifacts(&r.Artifacts) }),
		erased("stop", func(r *ent.Run) { stop(r.Stop) }),
		kept(identifiers, "id order_id piece_id card_id job_id observation_id lineage open_claim_id holder_id starter_id"),
		kept(names, "factory station policy notes queue served last_queue worker approval_request erased_by"), kept(codes, "kind status failure_code"),
		kept(digests, "chain_link observation_digest credential_hash"), kept(figures, "log earlier_usage spending"),
	},
	"log_chunks": {
		erased("text", logChunk),
		kept(identifiers, "run_id"),
	},
	"attempts": {
		erased("message", func(r *ent.Attempt) { text(&r.Message) }),
		erased("proposal", func(r *ent.Attempt) { proposal(r.Proposal) }),
		erased("ruling_reason", func(r *ent.Attempt) { text(&r.RulingReason) }),
		erased("judgment_reason", func(r *ent.Attempt) { text(&r.JudgmentReason) }),
		erased("waived", func(r *ent.Attempt) { text(&r.Waived) }),
		erased("reason", func(r *ent.Attempt) { text(&r.Reason) }),
		erased("stop", func(r *ent.Attempt) { stop(r.Stop) }),
		kept(identifiers, "id run_id observation_id permit_id repeats_id"),
		kept(names, "factory guardian"), kept(codes, "outcome ruling effect judgment verdict"),
	},
	"observations": {
		erased("content", func(r *ent.Observation) { r.Content = json.RawMessage(`{"text":"` + domain.Erased + `"}`) }),
		kept(identifiers, "id run_id"), kept(digests, "digest"),
	},
	"permits": {
		kept(identifiers, "id order_id piece_id run_id attempt_id grant_id observation_id claimant_id statement_id"),
		kept(names, "factory action service approved_by claimant_name"), kept(digests, "action_digest once_digest policy_digest claimant_hash"),
		kept(codes, "effect prompt_answer status executor_says service_says outcome"),
	},
	"charges": {
		erased("label", func(r *ent.Charge) { text(&r.Label) }),
		kept(identifiers, "id run_id permit_id"), kept(digests, "total account"), kept(figures, "amount running"),
	},
	"receipts": {
		erased("result", func(r *ent.Receipt) { value(&r.Result) }),
		erased("reference", func(r *ent.Receipt) { text(&r.Reference) }),
		erased("note", func(r *ent.Receipt) { text(&r.Note) }),
		kept(identifiers, "id permit_id"), kept(names, "author"), kept(codes, "source status"),
	},
	"model_calls": {
		erased("input", func(r *ent.ModelCall) { text(&r.Input) }),
		erased("reply", func(r *ent.ModelCall) { text(&r.Reply) }),
		erased("reasoning", func(r *ent.ModelCall) { text(&r.Reasoning) }),
		erased("detail", func(r *ent.ModelCall) { text(&r.Detail) }),
		erased("cuts", func(r *ent.ModelCall) { each(r.Cuts, text) }), // They quote the names of artifacts.
		kept(identifiers, "id run_id attempt_id decision_id"), kept(names, "factory model prompt notes response_id"),
		kept(codes, "tier result"), kept(digests, "input_hash"), kept(figures, "settings usage"),
	},
	"decisions": {
		erased("situation", func(r *ent.Decision) { text(&r.Situation) }),
		erased("guidance", func(r *ent.Decision) { text(&r.Guidance) }),
		erased("reason", func(r *ent.Decision) { text(&r.Reason) }),
		erased("destination", destination),
		kept(identifiers, "id order_id piece_id card_id parent_id run_id"), kept(names, "factory supervisor person offered"),
		kept(codes, "trigger origin tier status failure_code failure_class decided_by action escalation outcome"),
	},
	"briefs": {
		erased("facts", func(r *ent.Brief) { value(&r.Facts) }),
		kept(identifiers, "id"),
	},
	"replans": {
		erased("reason", func(r *ent.Replan) { text(&r.Reason) }),
		kept(identifiers, "id order_id decision_id run_id"), kept(names, "factory"), kept(codes, "status"),
	},
	"alerts": {
		erased("message", func(r *ent.Alert) { text(&r.Message) }),
		kept(identifiers, "id subject_id order_id piece_id card_id decision_id"), kept(names, "factory"), kept(codes, "kind"),
	},
	"inbox_entries": {
		erased("summary", func(r *ent.InboxEntry) { text(&r.Summary) }),
		kept(identifiers, "id subject_id order_id piece_id card_id run_id decision_id"), kept(names, "factory"), kept(codes, "kind"), kept(digests, "group_key"),
	},
	"feed_entries": {
		erased("stop", func(r *ent.FeedEntry) { stop(r.Stop) }),
		kept(identifiers, "object_id receipt_id"), kept(names, "factory"), kept(codes, "topic change event"),
	},
	"grants": {
		erased("pattern", func(r *ent.Grant) { value(&r.Pattern) }),
		erased("description", func(r *ent.Grant) { text(&r.Description) }),
		kept(identifiers, "id order_id run_id granter_id"), kept(names, "factory policy action granted_by revoked_by"),
		kept(digests, "chain_link policy_digest"), kept(notWork, "reasons"),
	},
	"factories": {
		{Columns: []string{"holds"}}, // Only some of them quote the work, so holds.go in package erase picks those.
		kept(identifiers, "id version_id"), kept(names, "name"), kept(digests, "chain_link"), kept(figures, "cap_hold"),
	},

	"all_pauses":       {kept(notWork, "id author")},
	"deliveries":       {kept(identifiers, "id entry_id"), kept(names, "receiver"), kept("Andon's own words about a receiver", "failure"), kept(codes, "event"), kept("what a signed event holds: names, codes and digests", "event_data")},
	"events":           {kept(signed, "id subject type jws")},
	"factory_totals":   {kept(identifiers, "id"), kept(figures, "spending")},
	"factory_versions": {kept(notWork, "id factory definition instruction_versions author")},
	"gauges":           {kept(notWork, "id")},
	"idempotency_keys": {kept(digests, "id request_digest"), kept(identifiers, "result")},
	"notes":            {kept(notWork, "id factory name text author")},
	"order_totals":     {kept(identifiers, "id"), kept(figures, "spent")},
	"public_keys":      {kept(notWork, "id ed25519")},
	"sessions":         {kept(notWork, "id hash token_hash")},
	"tokens":           {kept(notWork, "id chain_link name role hash factories user_id max_role max_factories sign_in")},
	"users":            {kept(notWork, "id chain_link name name_key role groups factories email issuer issuer_subject")},
	"workers":          {kept(notWork, "id factory queue token_id name")},
}
