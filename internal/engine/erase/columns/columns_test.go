package columns_test

import (
	"testing"

	"entgo.io/ent/schema/field"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/engine/erase/columns"
)

func TestErasureKnowsEveryColumnThatCanHoldText(t *testing.T) {
	t.Parallel()
	classified := map[string]bool{}
	for table, rules := range columns.Tables {
		for _, rule := range rules {
			for _, column := range rule.Columns {
				require.False(t, classified[table+"."+column], "%s.%s is listed twice", table, column)
				classified[table+"."+column] = true
			}
		}
	}
	var unknown []string
	for _, table := range ent.Tables {
		for _, column := range table.Columns {
			name := table.Name + "." + column.Name
			holdsNoText := column.Type.Numeric() || column.Type == field.TypeBool || column.Type == field.TypeTime
			if !holdsNoText && !classified[name] {
				unknown = append(unknown, name)
			}
			delete(classified, name)
		}
	}
	require.Empty(t, unknown, "say in columns.go how each of these is erased, or why it is kept")
	require.Empty(t, classified, "the schema has no such columns")
}
