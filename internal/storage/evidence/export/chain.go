package export

import (
	"context"
	"fmt"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/internal/storage/allowance"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

const (
	// batchEvents fit in a small operation.
	batchEvents = 256
	// digestBytes is what one takes in a map.
	digestBytes = 128
)

// Chain is one subject's export. Events are never changed, so a long one can leave them in the
// database until they are sent, and takes no more memory than a short one.
type Chain struct {
	chain.Export
	// rest is set in place of Events.
	rest iter.Seq2[string, error]
}

func (e Exporter) subject(ctx context.Context, subject string) (c Chain, err error) {
	// The time is taken first, so that the head never claims to be later than what it covers.
	at := e.Store.Now()
	last, err := e.Store.Read.Event.Query().Where(event.Subject(subject)).Order(ent.Desc(event.FieldSeq)).First(ctx)
	if ent.IsNotFound(err) {
		last = &ent.Event{Subject: subject}
	} else if err != nil {
		return c, err
	}
	if e.Later != nil && last.Seq > batchEvents {
		c.rest = e.eventsUpTo(last, e.Later)
	} else if c.Events, err = e.batch(ctx, subject, 0, last.Seq); err != nil {
		return c, err
	}
	if c.Head, err = e.Notary.Head(subject, last.Seq, string(last.Jws), at); err != nil || !e.Disclose {
		return c, err
	}
	signed := map[string]bool{}
	next := allowance.InBatches(ctx)
	for jws, err := range e.eventsUpTo(last, func(read func(context.Context) ([]string, error)) ([]string, error) {
		next(len(signed) * digestBytes) // Past a limit, the read fails.
		return read(ctx)
	}) {
		if err == nil {
			err = noteDigests(signed, jws)
		}
		if err != nil {
			return c, fmt.Errorf("read the events of %s: %w", subject, err)
		}
	}
	c.Disclosures, err = disclose(ctx, e.Store.Read, e.Store.Secrets, subject, signed)
	return c, err
}

// Reader runs the read of one batch of events. Asking for the next says that the last is no longer needed.
type Reader func(read func(ctx context.Context) ([]string, error)) ([]string, error)

func (e Exporter) eventsUpTo(last *ent.Event, reader Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for after := 0; after < last.Seq; after += batchEvents {
			events, err := reader(func(ctx context.Context) ([]string, error) {
				return e.batch(ctx, last.Subject, after, min(after+batchEvents, last.Seq))
			})
			if err != nil {
				yield("", err)
				return
			}
			for _, jws := range events {
				if !yield(jws, nil) {
					return
				}
			}
		}
	}
}

func (e Exporter) batch(ctx context.Context, subject string, after, through int) ([]string, error) {
	rows, err := e.Store.Read.Event.Query().Where(event.Subject(subject), event.SeqGT(after), event.SeqLTE(through)).
		Order(event.BySeq()).Select(event.FieldJws).All(ctx)
	events := make([]string, len(rows))
	for i, row := range rows {
		events[i] = string(row.Jws)
	}
	return events, err
}

// MarshalJSONTo writes a [chain.Export]. If a read fails, the JSON is left unfinished.
func (c Chain) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if c.rest == nil {
		return json.MarshalEncode(encoder, c.Export)
	}
	// The outer field takes the place of the one of that name within.
	return json.MarshalEncode(encoder, struct {
		Events streamed `json:"events"`
		chain.Export
	}{streamed{c.rest}, c.Export})
}

type streamed struct{ events iter.Seq2[string, error] }

func (s streamed) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for jws, err := range s.events {
		if err == nil {
			err = encoder.WriteToken(jsontext.String(jws))
		}
		if err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndArray)
}
