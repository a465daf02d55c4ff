package graph

import (
	"context"
	"errors"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/andon/andon/graph/transport"
	"github.com/andon/andon/internal/base/fault"
)

// present gives every error a code, and hides what is internal.
func (r *resolver) present(ctx context.Context, err error) *gqlerror.Error {
	if fault.As(err) == nil && readingArguments(ctx) {
		if located, ok := errors.AsType[*gqlerror.Error](err); ok {
			err = gqlerror.WrapPath(located.Path, fault.New(fault.InvalidInput, "%s", located.Message))
		}
	}
	presented := transport.AsGraphQL(r.Public(ctx, err))
	presented.Path = graphql.GetPath(ctx)
	if located, ok := errors.AsType[*gqlerror.Error](err); ok && located.Path != nil {
		presented.Path = located.Path
	}
	return presented
}

// readingArguments reports whether the field in ctx failed before its arguments were decoded.
func readingArguments(ctx context.Context) bool {
	field := graphql.GetFieldContext(ctx)
	return field != nil && field.Field.Field != nil && field.Args == nil && len(field.Field.Arguments) > 0
}
