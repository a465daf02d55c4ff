// Package evidence signs what happens into one hash chain for each subject.
package evidence

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/publickey"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/packed"
	"github.com/andon/andon/internal/storage/evidence/chain"
	"github.com/andon/andon/internal/storage/store"
)

// Notary signs with one replica's key.
type Notary struct {
	keyID         string
	public        ed25519.PublicKey
	events, heads signer
	actor         Actor
}

// Actor names the token that is acting in a context, and the person that it acts for, if any.
type Actor func(ctx context.Context) (tokenID string, person chain.Person)

// NewNotary returns a notary.
func NewNotary(key ed25519.PrivateKey, actor Actor) (*Notary, error) {
	public := ed25519.PublicKey(key[ed25519.SeedSize:])
	id, err := keyID(public)
	if err != nil {
		return nil, err
	}
	return &Notary{keyID: id, public: public, events: newSigner(key, id, ""), heads: newSigner(key, id, chain.HeadType), actor: actor}, nil
}

// PublishKey stores the key's public half, which is then kept for good.
func (n *Notary) PublishKey(ctx context.Context, db *store.Store) error {
	err := db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		known, err := tx.PublicKey.Query().Where(publickey.ID(n.keyID)).Exist(ctx)
		if !known {
			tx.Add(&ent.PublicKey{ID: n.keyID, Ed25519: n.public, CreatedAt: tx.Now})
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("publish the signing key: %w", err)
	}
	return nil
}

// Sign is the hook [store.Hooks.Sign]. A unique index on each chain's positions stands behind its subject's lock.
func (n *Notary) Sign(ctx context.Context, tx *store.Tx, facts []store.Fact) error {
	actor, person := n.actor(ctx)
	for _, fact := range facts {
		subject, err := tx.Subject(ctx, fact.Subject)
		if err != nil {
			return err
		}
		length, link := subject.ChainEnd()
		payload := chain.Event[store.Data]{
			V: chain.Version, Subject: fact.Subject, Seq: length + 1, Prev: link, Type: fact.Type, At: tx.Now,
			Actor: actor, Person: person, Data: fact.Data,
		}
		if payload.Data == nil {
			payload.Data = store.Data{}
		}
		jws, err := sign(n.events, payload)
		if err != nil {
			return fmt.Errorf("%s of %s: %w", fact.Type, fact.Subject, err)
		}
		subject.ExtendChain(chain.Link(jws))
		tx.Add(&ent.Event{ID: domain.EventID.New(), Subject: fact.Subject, Seq: payload.Seq, Type: fact.Type, Jws: packed.JWS(jws), CreatedAt: tx.Now})
	}
	return nil
}

// Head signs that, at the given time, a subject had so many events, and which was the last.
func (n *Notary) Head(subject string, count int, last string, at time.Time) (string, error) {
	head := chain.Head{V: chain.Version, Subject: subject, Count: count, At: at}
	if count > 0 {
		head.Last = chain.Link(last)
	}
	return sign(n.heads, head)
}

// ReadStored returns what an event in this database says. It checks no signature: whoever could
// forge the event could as well change any other row.
func ReadStored(compact string) (event chain.Event[chain.Fields], err error) {
	jws, err := jose.ParseSignedCompact(compact, []jose.SignatureAlgorithm{jose.EdDSA})
	if err != nil {
		return event, err
	}
	err = json.Unmarshal(jws.UnsafePayloadWithoutVerification(), &event)
	return event, err
}

// Digest stands in an event for text that stays in an ordinary row: it is the hex SHA-256
// of the text as stored.
func Digest(text string) string { return chain.Digest(store.Storable(text)) }

// DigestJSON is the [Digest] of a value's JSON. The value must be one that always encodes.
func DigestJSON[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("evidence: %T does not encode: %v", value, err))
	}
	return Digest(string(text))
}

// WithDigests adds to an event the digest of a value that is stored as it was given. If the value holds
// secrets, it also adds the digest of its masked form, which is what an export may disclose.
func WithDigests(tx *store.Tx, data store.Data, field string, value json.RawMessage) store.Data {
	data[field] = Digest(string(value))
	if masked := tx.Secrets().JSON(value); !bytes.Equal(masked, value) {
		data[chain.MaskedDigest] = Digest(string(masked))
	}
	return data
}

// KeySet returns every public key that has ever signed in this database.
func KeySet(ctx context.Context, db *store.Store) (jose.JSONWebKeySet, error) {
	rows, err := db.Read.PublicKey.Query().Order(ent.Asc(publickey.FieldCreatedAt)).All(ctx)
	set := jose.JSONWebKeySet{Keys: make([]jose.JSONWebKey, len(rows))}
	for i, row := range rows {
		set.Keys[i] = jose.JSONWebKey{Key: ed25519.PublicKey(row.Ed25519), KeyID: row.ID, Algorithm: string(jose.EdDSA), Use: "sig"}
	}
	return set, err
}
