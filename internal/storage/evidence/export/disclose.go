package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/ent/card"
	"github.com/andon/andon/ent/decision"
	"github.com/andon/andon/ent/modelcall"
	"github.com/andon/andon/ent/note"
	"github.com/andon/andon/ent/observation"
	"github.com/andon/andon/ent/permit"
	"github.com/andon/andon/ent/receipt"
	"github.com/andon/andon/ent/replan"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/evidence/chain"
	"github.com/andon/andon/internal/storage/store"
)

// disclosure is offered the texts in a subject's rows, and keeps those whose digests its events
// hold. So a text that has been edited since is left out, and never disclosed wrongly.
// It masks each text first, so one that holds a secret is disclosed only if its masked form was signed.
type disclosure struct {
	db      *ent.Client
	secrets *secret.Masker
	signed  map[string]bool
	texts   map[string]string
}

func disclose(ctx context.Context, db *ent.Client, secrets *secret.Masker, subject string, signed map[string]bool) (map[string]string, error) {
	d := disclosure{db: db, secrets: secrets, signed: signed, texts: map[string]string{}}
	switch domain.KindOfID(subject) {
	case domain.RunID:
		return d.texts, errors.Join(d.run(ctx, subject), d.attempts(ctx, subject), d.observations(ctx, subject), d.receipts(ctx, subject), d.modelCalls(ctx, subject))
	case domain.CardID:
		return d.texts, d.piece(ctx, subject)
	case domain.OrderID:
		return d.texts, d.order(ctx, subject)
	case domain.FactoryID:
		return d.texts, d.factory(ctx, subject)
	case domain.GrantID:
		return d.texts, d.grant(ctx, subject)
	default:
		return d.texts, nil
	}
}

func noteDigests(signed map[string]bool, compact string) error {
	data, err := evidence.DataOf(compact)
	for _, digest := range data.Digests() {
		signed[digest] = true
	}
	return err
}

func (d disclosure) offer(texts ...string) {
	for _, text := range texts {
		d.keepIfSigned(d.secrets.Text(text))
	}
}

func (d disclosure) offerJSON(value json.RawMessage) { d.keepIfSigned(string(d.secrets.JSON(value))) }

func (d disclosure) keepIfSigned(text string) {
	text = store.Storable(text)
	if digest := chain.Digest(text); text != "" && d.signed[digest] {
		d.texts[digest] = text
	}
}

func (d disclosure) run(ctx context.Context, id string) error {
	row, err := d.db.Run.Get(ctx, id)
	if err != nil {
		return err
	}
	for _, message := range row.Messages {
		d.offer(message.Text)
	}
	if row.Stop != nil {
		d.offer(row.Stop.Message)
	}
	artifacts, err := json.Marshal(row.Artifacts)
	d.offer(row.Task)
	d.offerJSON(artifacts)
	return err
}

func (d disclosure) attempts(ctx context.Context, runID string) error {
	rows, err := d.db.Attempt.Query().Where(attempt.RunID(runID)).All(ctx)
	for _, row := range rows {
		d.offer(row.Message, row.Reason, row.RulingReason, row.JudgmentReason)
		if row.Stop != nil {
			d.offer(row.Stop.Message)
		}
		if row.Proposal != nil {
			// Storing the arguments escaped some of their characters. Their order stays, since names were masked after sorting.
			arguments := jsontext.Value(row.Proposal.Arguments)
			if err := arguments.Format(); err != nil {
				return fmt.Errorf("read the arguments of %s: %w", row.ID, err)
			}
			d.offerJSON(json.RawMessage(policy.Proposal{Action: row.Proposal.Action, Arguments: json.RawMessage(arguments)}.Canonical()))
		}
	}
	return err
}

func (d disclosure) observations(ctx context.Context, runID string) error {
	rows, err := d.db.Observation.Query().Where(observation.RunID(runID)).All(ctx)
	for _, row := range rows {
		d.offerJSON(row.Content)
	}
	return err
}

func (d disclosure) receipts(ctx context.Context, runID string) error {
	rows, err := d.db.Receipt.Query().Where(receipt.HasPermitWith(permit.RunID(runID))).All(ctx)
	for _, row := range rows {
		d.offer(row.Reference, row.Note)
		d.offerJSON(row.Result)
	}
	return err
}

func (d disclosure) modelCalls(ctx context.Context, runID string) error {
	rows, err := d.db.ModelCall.Query().Where(modelcall.RunID(runID)).All(ctx)
	for _, row := range rows {
		d.offer(row.Input)
		d.offerJSON(json.RawMessage(row.Reply))
	}
	return err
}

func (d disclosure) piece(ctx context.Context, id string) error {
	row, err := d.db.Piece.Get(ctx, id)
	if err != nil {
		return err
	}
	cards, err := d.db.Card.Query().Where(card.PieceID(id), card.Deleted(false)).All(ctx)
	for _, each := range cards {
		d.offer(each.Title)
		d.offerJSON(each.Input)
		for _, refusal := range each.Refusals {
			d.offer(refusal.Reason, refusal.Destination)
		}
		for _, signal := range each.Signals {
			d.offerJSON(signal.Data)
		}
	}
	return errors.Join(err, d.decisions(ctx, row.OrderID, id))
}

func (d disclosure) order(ctx context.Context, id string) error {
	row, err := d.db.WorkOrder.Get(ctx, id)
	if err != nil {
		return err
	}
	d.offer(row.Goal)
	reasons, err := d.db.Replan.Query().Where(replan.OrderID(id)).Select(replan.FieldReason).Strings(ctx)
	d.offer(reasons...)
	return errors.Join(err, d.decisions(ctx, id, ""))
}

func (d disclosure) decisions(ctx context.Context, orderID, pieceID string) error {
	rows, err := d.db.Decision.Query().Where(decision.OrderID(orderID), decision.PieceID(pieceID)).All(ctx)
	for _, row := range rows {
		d.offer(row.Situation, row.Reason, row.Guidance)
	}
	return err
}

func (d disclosure) factory(ctx context.Context, id string) error {
	row, err := d.db.Factory.Get(ctx, id)
	if err != nil {
		return err
	}
	notes, err := d.db.Note.Query().Where(note.Factory(row.Name)).Select(note.FieldText).Strings(ctx)
	d.offer(notes...)
	return err
}

func (d disclosure) grant(ctx context.Context, id string) error {
	row, err := d.db.Grant.Get(ctx, id)
	if err != nil {
		return err
	}
	d.offer(row.Description)
	d.offerJSON(row.Pattern)
	return nil
}
