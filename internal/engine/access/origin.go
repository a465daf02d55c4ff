package access

import (
	"context"
	"fmt"
	"slices"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// generatedField is set in the first event of the owner token that a first start makes up.
const generatedField = "generated"

// origin is what a token's first signed event says of its making.
type origin struct {
	maker     string
	generated bool
}

// origins is by the ID of the token.
type origins map[string]origin

// MakerID returns the ID of the token that made this one, or else "system" or "local".
func (t *Tokens) MakerID(ctx context.Context, row *ent.Token) (string, error) {
	if row.SignIn != "" {
		return system, nil
	}
	known, err := t.originsOf(ctx, t.db.Read, row)
	return known[row.ID].maker, err
}

// Maker returns the token that made this one, or nil if there is none that the caller may manage.
func (t *Tokens) Maker(ctx context.Context, row *ent.Token) (*ent.Token, error) {
	id, err := t.MakerID(ctx, row)
	if err != nil || domain.KindOfID(id) != domain.TokenID {
		return nil, err
	}
	maker, err := t.db.Read.Token.Get(ctx, id)
	if err != nil || !From(ctx).Manages(maker) {
		return nil, err
	}
	return maker, nil
}

// originsOf returns the origins of the rows, and of every token that was made before them.
func (t *Tokens) originsOf(ctx context.Context, db *ent.Client, rows ...*ent.Token) (origins, error) {
	if known := t.origins.Load(); known != nil && !slices.ContainsFunc(rows, known.lacks) {
		return *known, nil
	}
	return t.readOrigins(ctx, db)
}

// readOrigins returns the origins of all the tokens that there are now.
func (t *Tokens) readOrigins(ctx context.Context, db *ent.Client) (origins, error) {
	firsts, err := db.Event.Query().Where(ofTokens, event.Seq(1)).All(ctx)
	if err != nil {
		return nil, err
	}
	read := make(origins, len(firsts))
	for _, first := range firsts {
		if read[first.Subject], err = readOrigin(string(first.Jws)); err != nil {
			return nil, fmt.Errorf("read who made %s: %w", first.Subject, err)
		}
	}
	t.origins.Store(&read)
	return read, nil
}

func (o origins) lacks(row *ent.Token) bool {
	_, known := o[row.ID]
	return !known && row.SignIn == ""
}

// ofTokens narrows a query of events to the chains of tokens. It leaves out sign-ins, which are many and have no maker.
func ofTokens(events *sql.Selector) {
	events.Where(sql.In(events.C(event.FieldSubject), sql.Select(token.FieldID).From(sql.Table(token.Table)).Where(sql.EQ(token.FieldSignIn, ""))))
}

func readOrigin(compact string) (origin, error) {
	created, err := evidence.ReadStored(compact)
	return origin{maker: created.Actor, generated: chain.Field[bool](created.Data, generatedField)}, err
}

// descendants picks the tokens that came from an ancestor. It follows makers that have ended too,
// or a thief could shelter a token by revoking the one in between.
func (o origins) descendants(ancestorID string, among []*ent.Token) []*ent.Token {
	made := map[string][]string{}
	for id, origin := range o {
		made[origin.maker] = append(made[origin.maker], id)
	}
	descends := map[string]bool{}
	for queue := made[ancestorID]; len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !descends[id] {
			descends[id], queue = true, append(queue, made[id]...)
		}
	}
	return slices.DeleteFunc(slices.Clone(among), func(row *ent.Token) bool { return !descends[row.ID] })
}
