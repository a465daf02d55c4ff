package graph

import (
	"context"
	"slices"

	"entgo.io/ent/dialect/sql"
	"github.com/99designs/gqlgen/graphql"

	"github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/ent/card"
	"github.com/andon/andon/ent/factoryversion"
	"github.com/andon/andon/ent/item"
	"github.com/andon/andon/ent/modelcall"
	"github.com/andon/andon/ent/receipt"
	"github.com/andon/andon/ent/run"
)

// largeColumns can each be as large as a request, so an operation loads one only if it selects a
// field that needs it. A resolver that reads one from a page's or a loader's row must be listed here.
var largeColumns = []struct {
	table, column string
	neededBy      []string
}{
	{card.Table, card.FieldInput, []string{"Card.input"}},
	{card.Table, card.FieldArtifacts, []string{"Card.artifacts", "Dependency.artifacts", "WorkOrderItem.gist"}},
	{card.Table, card.FieldSignals, nil},
	{item.Table, item.FieldInput, []string{"WorkOrderItem.input"}},
	{run.Table, run.FieldArtifacts, []string{"Run.artifacts"}},
	{run.Table, run.FieldHeldProposal, []string{"Run.heldProposal", "Run.heldGist", "Run.heldRepeats", "Run.lapsedApprovals", "Run.openRecoveries"}},
	{attempt.Table, attempt.FieldProposal, []string{"Attempt.proposal", "Attempt.guardianBrief", "Permit.proposal"}},
	{receipt.Table, receipt.FieldResult, []string{"Receipt.result"}},
	{modelcall.Table, modelcall.FieldInput, []string{"PreparedInput.input"}},
	{factoryversion.Table, factoryversion.FieldDefinition, []string{"FactoryVersion.definition", "FactoryVersion.changes"}},
}

// columnSet has a bit for each of largeColumns.
type columnSet uint64

// neededColumns is where an operation's statistics keep its columnSet.
const neededColumns = "neededColumns"

var columnsByField = func() map[string]columnSet {
	byField := map[string]columnSet{}
	for i, large := range largeColumns {
		for _, field := range large.neededBy {
			byField[field] |= 1 << i
		}
	}
	return byField
}()

func columnsNeededBy(ctx context.Context) columnSet {
	needed, _ := graphql.GetOperationContext(ctx).Stats.GetExtension(neededColumns).(columnSet)
	return needed
}

// onlyNeededColumns leaves out of a query the large columns that the operation in ctx has no use for.
func onlyNeededColumns(ctx context.Context) clause {
	needed := columnsNeededBy(ctx)
	return func(s *sql.Selector) {
		columns := s.UnqualifiedColumns()
		for i, large := range largeColumns {
			if large.table == s.TableName() && needed&(1<<i) == 0 {
				columns = slices.DeleteFunc(columns, func(column string) bool { return column == large.column })
			}
		}
		s.Select(s.Columns(columns...)...)
	}
}
