package search

import (
	"strings"

	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/sql"
)

// IndexPrefix begins the name of each index of words, and of every table that SQLite keeps for one.
const IndexPrefix = "words_of_"

// Condition is SQL that is true of some rows of one table.
type Condition func(*sql.Builder)

// Narrow adds the condition to a query.
func (c Condition) Narrow(query *sql.Selector) { query.Where(sql.P(c)) }

func nothing(b *sql.Builder) { b.WriteString("FALSE") }

func is(column, value string) Condition {
	return func(b *sql.Builder) { b.WriteString(column + " = ").Arg(value) }
}

// isSet lets a query use an index that leaves out the rows whose column is empty.
func isSet(column string) Condition {
	return func(b *sql.Builder) { b.WriteString("length(" + column + ") > 0") }
}

func all(conditions ...Condition) Condition {
	return func(b *sql.Builder) {
		for i, condition := range conditions {
			if i > 0 {
				b.WriteString(" AND ")
			}
			condition(b)
		}
	}
}

// values are one column of some rows.
type values struct {
	table, column string
	where         Condition
}

// among is true of a row whose column has any of the values.
// PostgreSQL is given an array, so that it reads the values first and then only their rows.
func among(column string, sets ...values) Condition {
	return func(b *sql.Builder) {
		opening, closing := " IN (", ")"
		if b.Dialect() == dialect.Postgres {
			opening, closing = " = ANY (ARRAY(", "))"
		}
		b.WriteString(column + opening)
		for i, set := range sets {
			if i > 0 {
				b.WriteString(" UNION ALL ")
			}
			b.WriteString("SELECT " + set.column + " FROM " + set.table + " WHERE ")
			set.where(b)
		}
		b.WriteString(closing)
	}
}

// either is true of a row that meets one of two conditions. With OR, neither database would use both of their indexes.
func either(table string, one, other Condition) Condition {
	return among("id", values{table, "id", one}, values{table, "id", other})
}

// indexed is the text in each table's index on PostgreSQL, exactly as its migration has it.
var indexed = map[string]string{
	orders:    "coalesce(labels::text, '') || ' ' || goal",
	items:     "coalesce(labels::text, '') || ' ' || key || ' ' || ticket || ' ' || title",
	cards:     "title",
	runs:      "task",
	decisions: "reason || ' ' || guidance || ' ' || situation",
}

// says is true of a row whose own text has all of the terms.
func says(table string, terms []term) Condition {
	return func(b *sql.Builder) {
		if b.Dialect() == dialect.SQLite {
			index := IndexPrefix + table
			b.WriteString("rowid IN (SELECT rowid FROM " + index + " WHERE " + index + " MATCH ").Arg(fts5(terms)).WriteString(")")
			return
		}
		if table == runs {
			b.WriteString("length(card_id) = 0 AND ")
		}
		// The subquery has the words parsed once, and not again for each row that is checked.
		b.WriteString("words_of(" + indexed[table] + ") @@ (SELECT to_tsquery('simple', ").Arg(tsquery(terms)).WriteString("))")
	}
}

// labelled is true of a row that has exactly this label. The index of words finds the rows that could.
func labelled(table, label string) Condition {
	words := wordsOf(label)
	if len(words) == 0 || len(label) > maxBytes || strings.ContainsAny(label, "\"\x00") {
		return nothing
	}
	return all(says(table, []term{{words: words}}), func(b *sql.Builder) {
		position := "instr"
		if b.Dialect() == dialect.Postgres {
			position = "strpos"
		}
		b.WriteString(position + "(CAST(labels AS text), ").Arg(`"` + label + `"`).WriteString(") > 0")
	})
}
