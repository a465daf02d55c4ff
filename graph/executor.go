// Package graph is the GraphQL API: the schema in ./schema, and thin resolvers over the engine.
package graph

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/andon/andon/graph/generated"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/storage/allowance"
)

const (
	cachedQueries       = 256
	maxCachedQueryBytes = 32 << 10
)

// queryCache keeps only short queries, so that what it holds is bounded in bytes too.
type queryCache struct{ *lru.LRU[*ast.QueryDocument] }

func (c queryCache) Add(ctx context.Context, query string, parsed *ast.QueryDocument) {
	if len(query) <= maxCachedQueryBytes {
		c.LRU.Add(ctx, query, parsed)
	}
}

// Limits bound what one operation may ask for.
type Limits struct {
	// BodyBytes bounds what the repeated uses of variables add to a request.
	BodyBytes  int
	QueryDepth int
	// JSONDepth bounds the nesting of a literal, as the transport bounds that of a variable.
	JSONDepth int
	// QueryTokens bounds the text, since validating it costs more than its length.
	QueryTokens int
	// QueryCost is counted in scalar fields. See [guard].
	QueryCost   int
	PageSize    int
	MaxPageSize int
}

// NewExecutor returns the executor of the whole API. It expects the caller in each context.
func NewExecutor(e *engine.Engine, limits Limits, shared *allowance.Allowance) graphql.GraphExecutor {
	r := &resolver{Engine: e, limits: limits, allowance: shared, simulations: newSimulationPool(), parsers: newParserPool(), eventRows: newEventRows()}
	schema := generated.NewExecutableSchema(generated.Config{Resolvers: r})
	exec := executor.New(schema)
	parsed := queryCache{lru.New[*ast.QueryDocument](cachedQueries)}
	exec.SetQueryCache(parsed)
	exec.SetErrorPresenter(meterErrors(namingDocuments(r.present)))
	exec.SetRecoverFunc(func(_ context.Context, cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) })
	exec.Use(extension.Introspection{})
	exec.Use(recheck{r})
	exec.Use(guard{schema: schema.Schema(), limits: limits, parsed: parsed, rules: rulesOf(schema.Schema())})
	exec.AroundOperations(followFeeds)
	exec.AroundRootFields(dropFailed)
	exec.AroundFields(typeNamesOf(schema.Schema()).meterFields)
	exec.AroundFields(emptyIsNull)
	exec.AroundResponses(r.meterQueries)
	exec.AroundResponses(r.meterMutations)

	// Loaders last for one response or one mutation, so that nothing is read from before a change.
	exec.AroundResponses(func(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
		if graphql.GetOperationContext(ctx).Operation.Operation == ast.Mutation {
			return next(ctx)
		}
		return next(r.withLoaders(ctx))
	})
	exec.AroundOperations(r.mutateInTurn)
	return exec
}

// mutateInTurn gives each mutation of a document its own loaders, and runs none after one that
// failed: the response will have no data, so the caller could not learn what they had done.
func (r *resolver) mutateInTurn(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	operation := graphql.GetOperationContext(ctx)
	if operation.Operation.Operation != ast.Mutation {
		return next(ctx)
	}
	around, failed := operation.RootResolverMiddleware, false
	operation.RootResolverMiddleware = func(ctx context.Context, mutate graphql.RootResolver) graphql.Marshaler {
		if failed {
			return graphql.Null
		}
		result := around(r.withLoaders(ctx), mutate)
		failed = result == graphql.Null
		return result
	}
	return next(ctx)
}

// emptyIsNull bridges two ways of saying "none": Go's empty string, and a nullable field's null.
func emptyIsNull(ctx context.Context, next graphql.Resolver) (any, error) {
	result, err := next(ctx)
	if value := reflect.ValueOf(result); value.Kind() == reflect.String && value.Len() == 0 {
		if !graphql.GetFieldContext(ctx).Field.Definition.Type.NonNull {
			return nil, err
		}
	}
	return result, err
}

// SDL returns the schema as one document.
func SDL() string {
	var sdl strings.Builder
	formatter.NewFormatter(&sdl, formatter.WithIndent("  ")).FormatSchema(generated.NewExecutableSchema(generated.Config{}).Schema())
	return sdl.String()
}
