package export

import (
	"cmp"
	"context"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// batchEvents fit in a small operation.
const batchEvents = 256

// Chain is one subject's export. Events are never changed, so a long one can leave them and their
// texts in the database until they are sent.
type Chain struct {
	chain.Export
	// rest is set in place of Events, and texts in place of Disclosures.
	rest, texts iter.Seq2[string, error]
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
	if c.Head, err = e.Notary.Head(subject, last.Seq, string(last.Jws), at); err != nil {
		return c, err
	}
	d := disclosure{db: e.Store.Read, secrets: e.Store.Secrets, wanted: map[string]bool{}}
	if e.Later != nil && last.Seq > batchEvents {
		if c.rest = e.eventsUpTo(last, e.Later); e.Disclose {
			c.rest, c.texts = d.noting(c.rest), d.texts(subject, e.Later)
		}
		return c, nil
	}
	if c.Events, err = e.batch(ctx, subject, 0, last.Seq); err != nil || !e.Disclose {
		return c, err
	}
	c.Disclosures, err = d.all(ctx, subject, c.Events)
	return c, err
}

// Reader runs the read of one batch of events or texts. Asking for the next says that the last is no longer needed.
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
	// The events come first, since they say which texts are wanted.
	return json.MarshalEncode(encoder, struct {
		Events      eventList `json:"events"`
		Head        string    `json:"head"`
		Disclosures textMap   `json:"disclosures,omitzero"`
	}{eventList(c.rest), c.Head, textMap(c.texts)})
}

type eventList iter.Seq2[string, error]

func (events eventList) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return writeBetween(encoder, jsontext.BeginArray, jsontext.EndArray, iter.Seq2[string, error](events), func(jws string) error {
		return encoder.WriteToken(jsontext.String(jws))
	})
}

type textMap iter.Seq2[string, error]

func (texts textMap) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return writeBetween(encoder, jsontext.BeginObject, jsontext.EndObject, iter.Seq2[string, error](texts), func(text string) error {
		return cmp.Or(encoder.WriteToken(jsontext.String(chain.Digest(text))), encoder.WriteToken(jsontext.String(text)))
	})
}

func writeBetween(encoder *jsontext.Encoder, begin, end jsontext.Token, values iter.Seq2[string, error], write func(string) error) error {
	if err := encoder.WriteToken(begin); err != nil {
		return err
	}
	for value, err := range values {
		if err == nil {
			err = write(value)
		}
		if err != nil {
			return err
		}
	}
	return encoder.WriteToken(end)
}
