package access

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

const (
	minSecretLength = 32
	// firstOwner is the name of the tokens that the server makes at a start.
	firstOwner = "owner"
	// givenEvent says that a token became the one in ANDON_OWNER_TOKEN.
	givenEvent = "token.given"
)

// EnsureOwner sees to it that someone can sign in. A given secret becomes an owner's, and the
// tokens that earlier starts were given are revoked. Without one nothing is revoked, and a
// database that has no tokens gets one, which is returned.
//
// A revoked secret changes nothing, so a replica that still has the old one cannot undo a replacement.
func (t *Tokens) EnsureOwner(ctx context.Context, given string) (made string, err error) {
	if given == "" {
		return t.generateOwner(ctx)
	}
	// A header cannot carry the white space around a secret, such as a file's last line end.
	given = strings.TrimSpace(given)
	if length := utf8.RuneCountInString(given); length < minSecretLength {
		return "", fmt.Errorf("the owner token has %d characters; give it at least %d", length, minSecretLength)
	}
	return "", t.acceptOwner(ctx, given)
}

func (t *Tokens) generateOwner(ctx context.Context) (secret string, err error) {
	err = t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		secret = ""
		if err := LockTokens(ctx, tx); err != nil {
			return err
		}
		if exists, err := tx.Token.Query().Exist(ctx); exists || err != nil {
			return err
		}
		secret = newSecret()
		_, err := add(ctx, tx, TokenRequest{Name: firstOwner, Role: domain.RoleOwner, generated: true}, secret)
		return err
	})
	return secret, err
}

func (t *Tokens) acceptOwner(ctx context.Context, secret string) error {
	var (
		owner    *ent.Token
		usable   bool
		replaced []Revocation
	)
	err := t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if err := LockTokens(ctx, tx); err != nil {
			return err
		}
		if owner, err = store.One(ctx, tx, tx.Token.Query().Where(token.Hash(hashOf(secret)))); err != nil {
			return err
		}
		if owner == nil {
			if owner, err = add(ctx, tx, TokenRequest{Name: firstOwner, Role: domain.RoleOwner}, secret); err != nil {
				return err
			}
		}
		if usable = stands(owner, tx.Now) && owner.Role == domain.RoleOwner && owner.Factories == nil; usable {
			replaced, err = t.replaceGiven(ctx, tx, owner)
		}
		return err
	})
	if err != nil {
		return err
	}
	if !usable {
		t.logger.WarnContext(ctx, "ANDON_OWNER_TOKEN is ignored, since its token has ended or is not an owner's for all factories; set it to the current value, or to a new one",
			"token", owner.ID)
		return nil
	}
	for _, old := range replaced {
		t.logger.InfoContext(ctx, "revoked the owner token that ANDON_OWNER_TOKEN replaces", "token", old.Token.ID, "replacedBy", owner.ID)
		if len(old.Kept) > 0 {
			t.logger.WarnContext(ctx, "tokens that came from the replaced owner token still work; if it leaked, end them with: andon token revoke "+old.Token.ID,
				"count", len(old.Kept))
		}
	}
	return nil
}

// replaceGiven makes owner the given token, unless it is already, and revokes those that were.
// Their descendants are kept: nobody is there to confirm a list, and a routine change of the
// variable must not stop every worker.
func (t *Tokens) replaceGiven(ctx context.Context, tx *store.Tx, owner *ent.Token) (replaced []Revocation, err error) {
	given, err := tx.Event.Query().Where(ofTokens, event.Type(givenEvent)).Select(event.FieldSubject).Strings(ctx)
	if err != nil || slices.Contains(given, owner.ID) {
		return nil, err
	}
	live, err := store.All(ctx, tx, liveTokens(tx.Client, tx.Now))
	if err != nil {
		return nil, err
	}
	known, err := t.originsOf(ctx, tx.Client, live...)
	if err != nil {
		return nil, err
	}
	tx.Record(owner.ID, givenEvent, nil)
	var ids []string
	for _, row := range live {
		// Release 1.0 did not record whether the server's own tokens were given or generated. They
		// count as given, in the order of their making.
		unrecorded := known[row.ID] == origin{maker: system}
		if slices.Contains(given, row.ID) || (unrecorded && row.ID < owner.ID) {
			revoke(tx, row, store.Data{"replacedBy": owner.ID})
			replaced = append(replaced, Revocation{Token: row, Kept: known.descendants(row.ID, live)})
			ids = append(ids, row.ID)
		}
	}
	return replaced, t.revoked(ctx, tx, ids)
}
