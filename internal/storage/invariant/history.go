package invariant

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/andon/andon/ent"
	entevent "github.com/andon/andon/ent/event"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/ent/factoryversion"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// event is a signed event whose signature has been checked.
type event struct {
	chain.Event[chain.Fields]
	// id orders events across chains. It is made just before the commit, under the subject's lock.
	id string
}

// loadHistory verifies the ledger's chains, and reports whether they all hold.
func (l *ledger) loadHistory(ctx context.Context) (bool, error) {
	var subjects []ent.Subject
	for _, piece := range l.pieces.inOrder() {
		subjects = append(subjects, piece)
	}
	for _, run := range l.runs.inOrder() {
		subjects = append(subjects, run)
	}
	if l.order != nil {
		subjects = append(subjects, l.order)
	}
	known := len(l.Violations)
	for _, subject := range subjects {
		events, err := l.readChain(ctx, subject)
		if err != nil {
			return false, err
		}
		l.history = append(l.history, events...)
	}
	slices.SortStableFunc(l.history, func(a, b event) int { return cmp.Compare(a.id, b.id) })
	return len(l.Violations) == known, l.loadVersions(ctx)
}

// readChain returns a subject's events, or none if its chain is broken.
func (c *checker) readChain(ctx context.Context, of ent.Subject) ([]event, error) {
	if err := c.loadKeys(ctx); err != nil {
		return nil, err
	}
	subject := of.RowID()
	stored, err := c.db.Event.Query().Where(entevent.Subject(subject)).Order(entevent.BySeq()).All(ctx)
	if err != nil {
		return nil, err
	}
	if length, link := of.ChainEnd(); length != len(stored) || (length > 0 && link != chain.Link(string(stored[length-1].Jws))) {
		c.failf(EvidenceHolds, subject, "has a chain of %d events, which does not end where its row says, at event %d", len(stored), length)
	}
	if len(stored) == 0 {
		return nil, nil
	}
	c.Events += len(stored)
	signed := make([]string, len(stored))
	for i, row := range stored {
		signed[i] = string(row.Jws)
	}
	read, flaw := chain.Read(subject, signed, c.keys)
	if flaw != nil {
		c.failf(EvidenceHolds, subject, "has a broken chain: %s", flaw.Message)
		return nil, nil
	}
	events := make([]event, len(read))
	for i, row := range stored {
		if row.Type != read[i].Type || row.Seq != read[i].Seq {
			c.failf(EvidenceHolds, row.ID, "is stored as event %d, %s, and signed as event %d, %s", row.Seq, row.Type, read[i].Seq, read[i].Type)
		}
		// A replica whose clock is behind cannot put an event before the one that it follows.
		events[i] = event{read[i], max(row.ID, events[max(i-1, 0)].id)}
	}
	return events, nil
}

func (c *checker) loadKeys(ctx context.Context) error {
	if c.keys != nil {
		return nil
	}
	c.keys = chain.Keys{}
	return each(ctx, c.db.PublicKey.Query, everything, func(key *ent.PublicKey) error {
		c.keys[key.ID] = key.Ed25519
		return nil
	})
}

// loadVersions reads each definition under which one of the ledger's supervisors was asked.
func (l *ledger) loadVersions(ctx context.Context) error {
	for _, run := range l.runs {
		if run.JobID == "" {
			continue
		}
		if _, err := l.definition(ctx, l.factory, run.DefinitionVersion); err != nil {
			return err
		}
	}
	return nil
}

// definition reads a version of a factory, once.
func (c *checker) definition(ctx context.Context, factory string, version int) (*definition.Factory, error) {
	if c.versions[factory] == nil {
		c.versions[factory] = map[int]*definition.Factory{}
	}
	if known := c.versions[factory][version]; known != nil {
		return known, nil
	}
	row, err := c.db.FactoryVersion.Query().Where(factoryversion.Factory(factory), factoryversion.Version(version)).Only(ctx)
	if err == nil {
		c.versions[factory][version], err = definition.ParseStored([]byte(row.Definition), math.MaxInt32)
	}
	if err != nil {
		return nil, fmt.Errorf("read version %d of %s: %w", version, factory, err)
	}
	return c.versions[factory][version], nil
}

// definitionAt returns the definition that was in force at an event, or nil if the factory's chain has none that early.
func (l *ledger) definitionAt(ctx context.Context, e event) (*definition.Factory, error) {
	if l.applied[l.factory] == nil {
		id, err := l.db.Factory.Query().Where(entfactory.Name(l.factory)).OnlyID(ctx)
		if err != nil {
			return nil, err
		}
		if l.applied[l.factory], err = l.db.Event.Query().Where(entevent.Subject(id), entevent.Type("definition.applied")).Order(entevent.BySeq()).IDs(ctx); err != nil {
			return nil, err
		}
	}
	version, _ := slices.BinarySearch(l.applied[l.factory], e.id)
	if version == 0 {
		return nil, nil
	}
	return l.definition(ctx, l.factory, version)
}

// checkOtherChains verifies the chains of factories, tokens and users, and then that no chain is left over.
func (c *checker) checkOtherChains(ctx context.Context) error {
	err := each(ctx, c.db.Factory.Query, everything, func(factory *ent.Factory) error {
		events, err := c.readChain(ctx, factory)
		if applied := countOf(events, "definition.applied"); err == nil && applied != factory.Version {
			c.failf(EvidenceHolds, factory.ID, "is at version %d, and its chain has %d", factory.Version, applied)
		}
		return err
	})
	if err != nil {
		return err
	}
	err = each(ctx, c.db.Token.Query, everything, func(token *ent.Token) error {
		events, err := c.readChain(ctx, token)
		if err == nil && (countOf(events, "token.created") != 1 || (countOf(events, "token.revoked") > 0) != (token.RevokedAt != nil)) {
			c.failf(EvidenceHolds, token.ID, "was not made or revoked as its chain says")
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := c.checkPrunedSignIns(ctx); err != nil {
		return err
	}
	if err := c.checkUsers(ctx); err != nil {
		return err
	}
	stored, err := c.db.Event.Query().Count(ctx)
	if err == nil && stored != c.Events {
		c.failf(EvidenceHolds, "the database", "has %d events whose subjects are gone", stored-c.Events)
	}
	return err
}

func countOf(events []event, eventType string) (count int) {
	for _, e := range events {
		if e.Type == eventType {
			count++
		}
	}
	return count
}
