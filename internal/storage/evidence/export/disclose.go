package export

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/ent/modelcall"
	"github.com/andon/andon/ent/observation"
	"github.com/andon/andon/ent/permit"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// batchRows bounds the rows whose texts are in memory at once. Each may be as large as a request.
const batchRows = 32

// disclosure reads the texts in a subject's rows, and gives out those whose digests its events
// hold. So a text that has been edited since is left out, and never disclosed wrongly.
type disclosure struct {
	db      *ent.Client
	secrets *secret.Masker
	// wanted holds the digests that were signed, until their texts have been given out.
	wanted map[string]bool
}

func (d disclosure) note(jws string) error {
	data, err := evidence.DataOf(jws)
	if err != nil {
		return fmt.Errorf("read a stored event: %w", err)
	}
	for _, digest := range data.Digests() {
		d.wanted[digest] = true
	}
	return nil
}

// noting notes each event as it passes.
func (d disclosure) noting(events iter.Seq2[string, error]) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for jws, err := range events {
			if err == nil {
				err = d.note(jws)
			}
			if !yield(jws, err) {
				return
			}
		}
	}
}

// all returns the texts of a chain that is in memory, by their digests.
func (d disclosure) all(ctx context.Context, subject string, events []string) (map[string]string, error) {
	for _, jws := range events {
		if err := d.note(jws); err != nil {
			return nil, err
		}
	}
	all := map[string]string{}
	for text, err := range d.texts(subject, func(read func(context.Context) ([]string, error)) ([]string, error) { return read(ctx) }) {
		if err != nil {
			return nil, err
		}
		all[chain.Digest(text)] = text
	}
	return all, nil
}

// texts lists each wanted text once. An error is the last thing that it yields.
func (d disclosure) texts(subject string, reader Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, source := range d.sources(subject) {
			ids, err := reader(source.ids)
			if err != nil {
				yield("", err)
				return
			}
			for batch := range slices.Chunk(ids, batchRows) {
				texts, err := reader(func(ctx context.Context) ([]string, error) {
					offers := &offers{db: d.db, secrets: d.secrets}
					err := source.read(offers, ctx, batch...)
					return offers.texts, err
				})
				if err != nil {
					yield("", err)
					return
				}
				for _, text := range texts {
					if d.take(text) && !yield(text, nil) {
						return
					}
				}
			}
		}
	}
}

// take reports whether a text is wanted, which it then is no more.
func (d disclosure) take(text string) bool {
	digest := chain.Digest(text)
	wanted := d.wanted[digest]
	delete(d.wanted, digest)
	return wanted
}

// source is some rows that hold texts of a subject.
type source struct {
	ids  func(context.Context) ([]string, error)
	read func(o *offers, ctx context.Context, ids ...string) error
}

func (d disclosure) sources(subject string) []source {
	own := func(read func(*offers, context.Context, string) error) source {
		return source{
			ids:  func(context.Context) ([]string, error) { return []string{subject}, nil },
			read: func(o *offers, ctx context.Context, _ ...string) error { return read(o, ctx, subject) },
		}
	}
	switch domain.KindOfID(subject) {
	case domain.RunID:
		return []source{
			own((*offers).run),
			{idsOf(d.db.Attempt.Query().Where(attempt.RunID(subject))), (*offers).attempts},
			{idsOf(d.db.Observation.Query().Where(observation.RunID(subject))), (*offers).observations},
			{idsOf(d.db.Permit.Query().Where(permit.RunID(subject))), (*offers).receipts},
			{idsOf(d.db.ModelCall.Query().Where(modelcall.RunID(subject))), (*offers).modelCalls},
		}
	case domain.CardID:
		return []source{own((*offers).piece)}
	case domain.OrderID:
		return []source{own((*offers).order)}
	case domain.FactoryID:
		return []source{own((*offers).factory)}
	case domain.GrantID:
		return []source{own((*offers).grant)}
	default:
		return nil
	}
}

// idsOf copies the query each time, since a read may be begun again.
func idsOf[Query interface {
	Clone() Query
	IDs(context.Context) ([]string, error)
}](query Query) func(context.Context) ([]string, error) {
	return func(ctx context.Context) ([]string, error) { return query.Clone().IDs(ctx) }
}
