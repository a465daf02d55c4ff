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
	"github.com/andon/andon/ent/receipt"
	"github.com/andon/andon/ent/replan"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/store"
)

// offers gathers the texts in rows. It masks each, so one that holds a secret is disclosed only if its masked form was signed.
type offers struct {
	db      *ent.Client
	secrets *secret.Masker
	texts   []string
}

func (o *offers) offer(texts ...string) {
	for _, text := range texts {
		o.keep(o.secrets.Text(text))
	}
}

func (o *offers) offerJSON(value json.RawMessage) { o.keep(string(o.secrets.JSON(value))) }

func (o *offers) keep(text string) {
	if text != "" {
		o.texts = append(o.texts, store.Storable(text))
	}
}

func (o *offers) run(ctx context.Context, id string) error {
	row, err := o.db.Run.Get(ctx, id)
	if err != nil {
		return err
	}
	for _, message := range row.Messages {
		o.offer(message.Text)
	}
	if row.Stop != nil {
		o.offer(row.Stop.Message)
	}
	artifacts, err := json.Marshal(row.Artifacts)
	o.offer(row.Task)
	o.offerJSON(artifacts)
	return err
}

func (o *offers) attempts(ctx context.Context, ids ...string) error {
	rows, err := o.db.Attempt.Query().Where(attempt.IDIn(ids...)).All(ctx)
	for _, row := range rows {
		o.offer(row.Message, row.Reason, row.RulingReason, row.JudgmentReason)
		if row.Stop != nil {
			o.offer(row.Stop.Message)
		}
		if row.Proposal != nil {
			// Storing the arguments escaped some of their characters. Their order stays, since names were masked after sorting.
			arguments := jsontext.Value(row.Proposal.Arguments)
			if err := arguments.Format(); err != nil {
				return fmt.Errorf("read the arguments of %s: %w", row.ID, err)
			}
			o.offerJSON(json.RawMessage(policy.Proposal{Action: row.Proposal.Action, Arguments: json.RawMessage(arguments)}.Canonical()))
		}
	}
	return err
}

func (o *offers) observations(ctx context.Context, ids ...string) error {
	rows, err := o.db.Observation.Query().Where(observation.IDIn(ids...)).All(ctx)
	for _, row := range rows {
		o.offerJSON(row.Content)
	}
	return err
}

func (o *offers) receipts(ctx context.Context, permitIDs ...string) error {
	rows, err := o.db.Receipt.Query().Where(receipt.PermitIDIn(permitIDs...)).All(ctx)
	for _, row := range rows {
		o.offer(row.Reference, row.Note)
		o.offerJSON(row.Result)
	}
	return err
}

func (o *offers) modelCalls(ctx context.Context, ids ...string) error {
	rows, err := o.db.ModelCall.Query().Where(modelcall.IDIn(ids...)).All(ctx)
	for _, row := range rows {
		o.offer(row.Input)
		o.offerJSON(json.RawMessage(row.Reply))
	}
	return err
}

func (o *offers) piece(ctx context.Context, id string) error {
	row, err := o.db.Piece.Get(ctx, id)
	if err != nil {
		return err
	}
	cards, err := o.db.Card.Query().Where(card.PieceID(id), card.Deleted(false)).All(ctx)
	for _, each := range cards {
		o.offer(each.Title)
		o.offerJSON(each.Input)
		for _, refusal := range each.Refusals {
			o.offer(refusal.Reason, refusal.Destination)
		}
		for _, signal := range each.Signals {
			o.offerJSON(signal.Data)
		}
	}
	return errors.Join(err, o.decisions(ctx, row.OrderID, id))
}

func (o *offers) order(ctx context.Context, id string) error {
	row, err := o.db.WorkOrder.Get(ctx, id)
	if err != nil {
		return err
	}
	o.offer(row.Goal)
	reasons, err := o.db.Replan.Query().Where(replan.OrderID(id)).Select(replan.FieldReason).Strings(ctx)
	o.offer(reasons...)
	return errors.Join(err, o.decisions(ctx, id, ""))
}

func (o *offers) decisions(ctx context.Context, orderID, pieceID string) error {
	rows, err := o.db.Decision.Query().Where(decision.OrderID(orderID), decision.PieceID(pieceID)).All(ctx)
	for _, row := range rows {
		o.offer(row.Situation, row.Reason, row.Guidance)
	}
	return err
}

func (o *offers) factory(ctx context.Context, id string) error {
	row, err := o.db.Factory.Get(ctx, id)
	if err != nil {
		return err
	}
	notes, err := o.db.Note.Query().Where(note.Factory(row.Name)).Select(note.FieldText).Strings(ctx)
	o.offer(notes...)
	return err
}

func (o *offers) grant(ctx context.Context, id string) error {
	row, err := o.db.Grant.Get(ctx, id)
	if err != nil {
		return err
	}
	o.offer(row.Description)
	o.offerJSON(row.Pattern)
	return nil
}
