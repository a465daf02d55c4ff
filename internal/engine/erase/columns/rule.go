package columns

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

// Rule is what erasure does with some columns of a table.
type Rule struct {
	Columns []string
	// Kept says why they stay. It is empty if they are erased.
	Kept  string
	blank func(ent.Row)
}

func kept(why, columns string) Rule { return Rule{Columns: strings.Fields(columns), Kept: why} }

func erased[R ent.Row](column string, blank func(R)) Rule {
	return Rule{Columns: []string{column}, blank: func(row ent.Row) { blank(row.(R)) }} // A table has one type.
}

// Blank removes a row's texts, in memory. Doing so again changes nothing.
func Blank(row ent.Row) {
	for _, rule := range Tables[row.Table()] {
		if rule.blank != nil {
			rule.blank(row)
		}
	}
}

// KeepBlank has a transaction store no text for a run that has been erased. A receipt, a statement, output and
// a model's reply may all come after a run's end. They still count, and their digests are still signed.
func KeepBlank(tx *store.Tx, run *ent.Run) {
	tx.Defer(func(context.Context) error {
		Blank(run)
		blankLoaded(tx, func(r *ent.Attempt) bool { return r.RunID == run.ID })
		blankLoaded(tx, func(r *ent.ModelCall) bool { return r.RunID == run.ID })
		blankLoaded(tx, func(r *ent.LogChunk) bool { return r.RunID == run.ID })
		blankLoaded(tx, func(r *ent.Receipt) bool {
			return slices.ContainsFunc(store.Loaded[*ent.Permit](tx), func(p *ent.Permit) bool { return p.ID == r.PermitID && p.RunID == run.ID })
		})
		return nil
	})
}

func blankLoaded[R ent.Row](tx *store.Tx, matches func(R) bool) {
	for _, row := range store.Loaded[R](tx) {
		if matches(row) {
			Blank(row)
		}
	}
}

// What was empty stays so, since nothing was there to erase.

func text(s *string) {
	if *s != "" {
		*s = domain.Erased
	}
}

func value(v *json.RawMessage) {
	if len(*v) > 0 && string(*v) != "null" {
		*v = json.RawMessage(domain.ErasedJSON)
	}
}

func each[T any](list []T, blank func(*T)) {
	for i := range list {
		blank(&list[i])
	}
}

// artifacts lose their names too, which a worker chose.
func artifacts(all *domain.Artifacts) {
	if len(*all) > 0 {
		*all = domain.Artifacts{"erased": json.RawMessage("true")}
	}
}

func failure(f *domain.Failure) {
	if f != nil {
		text(&f.Message)
	}
}

// refusal loses its destination too, which a worker may have made up.
func refusal(r *domain.HandoffRefusal) {
	text(&r.Destination)
	text(&r.Reason)
}

func stop(s *domain.Stop) {
	if s != nil {
		text(&s.Message)
	}
}

func proposal(p *domain.Proposal) {
	if p != nil {
		value(&p.Arguments)
	}
}

// landing makes a new list of files, since the row's snapshot shares the old one.
func landing(l *domain.Landing) {
	if l == nil {
		return
	}
	text(&l.Branch)
	l.URL, l.Files = "", slices.Clone(l.Files)
	each(l.Files, text)
}

// logChunk leaves a whole log as one line.
func logChunk(chunk *ent.LogChunk) {
	if chunk.Text = ""; chunk.StartByte == 0 {
		chunk.Text = domain.Erased + "\n"
	}
}

// destination is a station's name, unless a model made it up.
func destination(d *ent.Decision) {
	if d.Escalation == domain.EscalationNotOffered {
		text(&d.Destination)
	}
}
