// Package evidence signs what happens into one hash chain for each subject.
package evidence

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/ent/publickey"
	"github.com/andon/andon/internal/ids"
	"github.com/andon/andon/internal/store"
)

const formatVersion = 1

// Payload is what an event signs.
type Payload struct {
	V       int    `json:"v"`
	Subject string `json:"subject"`
	// Seq counts from 1. Prev is the base64url SHA-256 of the previous JWS, and empty for the first.
	Seq  int       `json:"seq"`
	Prev string    `json:"prev"`
	Type string    `json:"type"`
	At   time.Time `json:"at"`
	// Actor is the ID of the token that acted, or "system".
	Actor string     `json:"actor"`
	Data  store.Data `json:"data"`
}

// Notary signs with one replica's key.
type Notary struct {
	signer jose.Signer
	actor  func(ctx context.Context) string
}

// NewNotary publishes the key's public half, which is then kept for good.
// The function actor names whoever is acting in a context.
func NewNotary(ctx context.Context, db *store.Store, key ed25519.PrivateKey, actor func(ctx context.Context) string) (*Notary, error) {
	public := ed25519.PublicKey(key[ed25519.SeedSize:])
	id, err := keyID(public)
	if err != nil {
		return nil, err
	}
	err = db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		known, err := tx.PublicKey.Query().Where(publickey.ID(id)).Exist(ctx)
		if !known {
			tx.Add(&ent.PublicKey{ID: id, Ed25519: public, CreatedAt: tx.Now})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("publish the signing key: %w", err)
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: jose.JSONWebKey{Key: key, KeyID: id}}, nil)
	if err != nil {
		return nil, err
	}
	return &Notary{signer: signer, actor: actor}, nil
}

// Seal implements [store.Notary].
func (n *Notary) Seal(ctx context.Context, tx *store.Tx, facts []store.Fact) error {
	latest := map[string]*ent.Event{}
	for _, fact := range facts {
		previous, seen := latest[fact.Subject]
		if !seen {
			var err error
			previous, err = tx.Event.Query().Where(event.Subject(fact.Subject)).Order(ent.Desc(event.FieldSeq)).First(ctx)
			if ent.MaskNotFound(err) != nil {
				return err
			}
		}
		payload := Payload{V: formatVersion, Subject: fact.Subject, Seq: 1, Type: fact.Type, At: tx.Now, Actor: n.actor(ctx), Data: fact.Data}
		if previous != nil {
			link := sha256.Sum256([]byte(previous.Jws))
			payload.Seq, payload.Prev = previous.Seq+1, base64.RawURLEncoding.EncodeToString(link[:])
		}
		jws, err := n.sign(payload)
		if err != nil {
			return fmt.Errorf("%s of %s: %w", fact.Type, fact.Subject, err)
		}
		latest[fact.Subject] = &ent.Event{ID: ids.Event.New(), Subject: fact.Subject, Seq: payload.Seq, Type: fact.Type, Jws: jws, CreatedAt: tx.Now}
		tx.Add(latest[fact.Subject])
	}
	return nil
}

func (n *Notary) sign(payload Payload) (string, error) {
	if payload.Data == nil {
		payload.Data = store.Data{}
	}
	body, err := json.Marshal(payload)
	if err != nil {
		return "", err
	}
	signed, err := n.signer.Sign(body)
	if err != nil {
		return "", err
	}
	return signed.CompactSerialize()
}

// Digest stands in an event for text that stays in an ordinary row: it is the hex SHA-256
// of the text as stored.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(store.Storable(text)))
	return hex.EncodeToString(sum[:])
}

// DigestJSON is the [Digest] of a value's JSON. The value must be one that always encodes.
func DigestJSON[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("evidence: %T does not encode: %v", value, err))
	}
	return Digest(string(text))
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
