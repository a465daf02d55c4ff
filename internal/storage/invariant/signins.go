package invariant

import (
	"context"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entevent "github.com/andon/andon/ent/event"
	enttoken "github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// checkPrunedSignIns verifies the chains of tokens that have no row. Only a sign-in's may have none.
func (c *checker) checkPrunedSignIns(ctx context.Context) error {
	rowless := func(events *sql.Selector) {
		events.Where(sql.NotIn(events.C(entevent.FieldSubject), sql.Select(enttoken.FieldID).From(sql.Table(enttoken.Table))))
	}
	stored, err := c.db.Event.Query().Where(entevent.SubjectHasPrefix(string(domain.TokenID)), rowless).Order(entevent.BySeq()).All(ctx)
	if err != nil {
		return err
	}
	pruned := map[string]*ent.Token{}
	for _, last := range stored {
		pruned[last.Subject] = &ent.Token{ID: last.Subject, ChainLength: last.Seq, ChainLink: chain.Link(string(last.Jws))}
	}
	for id, token := range pruned {
		events, err := c.readChain(ctx, token)
		if err != nil {
			return err
		}
		if len(events) > 0 && !chain.Field[bool](events[0].Data, "signIn") {
			c.failf(EvidenceHolds, id, "is gone, and was no sign-in")
		}
	}
	return nil
}
