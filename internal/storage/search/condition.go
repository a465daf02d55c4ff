package search

import (
	"strings"

	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/sql"
)

// IndexPrefix begins the name of each index of words, and of every table that SQLite keeps for one.
const IndexPrefix = "words_of_"

// Condition is SQL that is true of some rows of one table. It can be written in two ways that keep the same rows.
type Condition func(writer)

// Lead narrows a query by reading all that matches from the indexes. Its cost grows with the number of matches.
func (c Condition) Lead(query *sql.Selector) { c.narrow(query, false) }

// Test narrows a query by looking at each of its rows. Its cost grows with their number.
func (c Condition) Test(query *sql.Selector) { c.narrow(query, true) }

func (c Condition) narrow(query *sql.Selector, testing bool) {
	query.Where(sql.P(func(b *sql.Builder) { c(writer{b, query.TableName(), testing}) }))
}

// writer writes a condition on the rows of a table.
type writer struct {
	*sql.Builder
	table   string
	testing bool
}

func (w writer) on(table string) writer { return writer{w.Builder, table, w.testing} }

func nothing(w writer) { w.WriteString("FALSE") }

func is(column, value string) Condition {
	return func(w writer) { w.WriteString(column + " = ").Arg(value) }
}

// isSet lets a query use an index that leaves out the rows whose column is empty. A test has no use for that index.
func isSet(column string) Condition {
	return func(w writer) {
		if w.testing {
			w.WriteString(column + " <> ''")
		} else {
			w.WriteString("length(" + column + ") > 0")
		}
	}
}

func all(conditions ...Condition) Condition { return joined(" AND ", conditions) }

func joined(operator string, conditions []Condition) Condition {
	return func(w writer) {
		w.WriteString("(")
		for i, condition := range conditions {
			if i > 0 {
				w.WriteString(operator)
			}
			condition(w)
		}
		w.WriteString(")")
	}
}

// eachWay is for a condition whose two ways follow different columns, since each needs an index.
func eachWay(lead, test Condition) Condition {
	return func(w writer) {
		if w.testing {
			test(w)
		} else {
			lead(w)
		}
	}
}

// either is true of a row that meets one of two conditions. With OR, neither database would use both of their indexes.
func either(one, other Condition) Condition {
	return eachWay(
		func(w writer) { in(w, "id", values{w.table, "id", one}, values{w.table, "id", other}) },
		joined(" OR ", []Condition{one, other}))
}

// values are one column of some rows.
type values struct {
	table, column string
	where         Condition
}

// among is true of a row whose column has one of the values.
func among(column string, set values) Condition {
	return eachWay(func(w writer) { in(w, column, set) }, func(w writer) {
		// With EXISTS, PostgreSQL might read the whole set after all.
		w.WriteString("(SELECT 1 FROM " + set.table + " WHERE " + set.table + "." + set.column + " = " + w.table + "." + column + " AND ")
		set.where(w.on(set.table))
		w.WriteString(" LIMIT 1) IS NOT NULL")
	})
}

func in(w writer, column string, sets ...values) {
	ReadFirst(w.Builder, column, func() {
		for i, set := range sets {
			if i > 0 {
				w.WriteString(" UNION ALL ")
			}
			w.WriteString("SELECT " + set.column + " FROM " + set.table + " WHERE ")
			set.where(w.on(set.table))
		}
	})
}

// ReadFirst writes that a column has one of a subquery's values.
// PostgreSQL is given an array, so that it reads the values first and then only their rows.
func ReadFirst(b *sql.Builder, column string, subquery func()) {
	opening, closing := " IN (", ")"
	if b.Dialect() == dialect.Postgres {
		opening, closing = " = ANY (ARRAY(", "))"
	}
	b.WriteString(column + opening)
	subquery()
	b.WriteString(closing)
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
func says(terms []term) Condition {
	return func(w writer) {
		if w.Dialect() == dialect.SQLite {
			if w.testing {
				w.WriteString("+") // The matches are then a set to look in, and their rows are not read.
			}
			index := IndexPrefix + w.table
			w.WriteString(w.table + ".rowid IN (SELECT rowid FROM " + index + " WHERE " + index + " MATCH ").Arg(fts5(terms)).WriteString(")")
			return
		}
		if w.table == runs {
			w.WriteString("length(card_id) = 0 AND ")
		}
		// The subquery has the words parsed once, and not again for each row that is checked.
		w.WriteString("(words_of(" + indexed[w.table] + ") @@ (SELECT to_tsquery('simple', ").Arg(tsquery(terms)).WriteString(")))")
		if w.testing {
			w.WriteString(" IS TRUE") // No index can answer this.
		}
	}
}

// labelled is true of a row that has exactly this label. The index of words finds the rows that could.
func labelled(label string) Condition {
	words := wordsOf(label)
	if len(words) == 0 || len(label) > maxBytes || strings.ContainsAny(label, "\"\x00") {
		return nothing
	}
	exactly := func(w writer) {
		position := "instr"
		if w.Dialect() == dialect.Postgres {
			position = "strpos"
		}
		w.WriteString(position + "(CAST(labels AS text), ").Arg(`"` + label + `"`).WriteString(") > 0")
	}
	return eachWay(all(says([]term{{words: words}}), exactly), exactly)
}
