package graph

import (
	"context"
	"strconv"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"

	"github.com/andon/andon/graph/transport"
	"github.com/andon/andon/internal/base/fault"
)

// maxBraces is within the parser's own cap on nesting, whose refusal does not name our limit. It is
// loose, since fragments and introspection have braces that do not count towards a query's depth.
const maxBraces = 500

// MutateOperationParameters looks at a query's text before the parser does.
func (g guard) MutateOperationParameters(ctx context.Context, request *graphql.RawParams) *gqlerror.Error {
	if _, passed := g.parsed.Get(ctx, request.Query); passed {
		return nil
	}
	if err := g.checkText(request.Query); err != nil {
		return transport.AsGraphQL(fault.As(err))
	}
	return nil
}

// checkText refuses a text that is too long or too slow to validate, or has a literal that nests
// too deep or cannot be held. It leaves mistakes of syntax to the parser.
func (g guard) checkText(query string) error {
	tokens := lexer.New(&ast.Source{Input: query})
	// Literals stand only within parentheses.
	var parentheses, nesting, braces int
	// The validator compares fields of one name, and fragments, pair by pair.
	seen, pairs := map[string]int{}, 0
	for count := 1; ; count++ {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind == lexer.EOF {
			return nil //nolint:nilerr // The parser says it, with its place.
		}
		switch token.Kind {
		case lexer.ParenL:
			parentheses++
		case lexer.ParenR:
			parentheses--
		case lexer.BraceL, lexer.BracketL:
			if parentheses > 0 {
				nesting++
			} else {
				braces++
			}
		case lexer.BraceR, lexer.BracketR:
			if parentheses > 0 {
				nesting--
			} else {
				braces--
			}
		case lexer.Name, lexer.Spread:
			if parentheses == 0 {
				pairs += seen[token.Value]
				seen[token.Value]++
			}
		case lexer.Int:
			_, err = strconv.ParseInt(token.Value, 10, 64)
		case lexer.Float:
			_, err = strconv.ParseFloat(token.Value, 64)
		}
		switch {
		case err != nil:
			return fault.New(fault.InvalidInput, "the number %.40s is too large to write in a query; send it in a variable", token.Value)
		case nesting > g.limits.JSONDepth:
			return fault.New(fault.LimitExceeded, "an argument nests deeper than the limit of %d levels; flatten it", g.limits.JSONDepth)
		case braces > max(maxBraces, g.limits.QueryDepth):
			return g.tooDeep()
		case pairs > g.limits.QueryCost:
			return fault.New(fault.LimitExceeded, "the query repeats names so often that checking it could cost more than the limit of %d; split it", g.limits.QueryCost)
		case count > g.limits.QueryTokens:
			return fault.New(fault.LimitExceeded, "the query is longer than the limit of %d tokens; send large arguments as variables", g.limits.QueryTokens)
		}
	}
}
