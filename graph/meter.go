package graph

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/allowance"
)

// What resolving takes, besides the text of names and values. Counting it bounds time as well as memory.
const (
	fieldBytes   = 256
	elementBytes = 64
	errorBytes   = 4 << 10
)

// Identify says whose share of the allowance the caller in ctx takes from.
func Identify(ctx context.Context) allowance.Caller {
	caller := access.From(ctx)
	return allowance.Caller{
		Token: caller.TokenID, Credential: caller.RunID,
		Works: caller.Can(access.Claim) || caller.Can(access.Act) || caller.Can(access.Confirm),
	}
}

// meterQueries holds a query to its allowance. One that goes past it has no data, and one error.
func (r *resolver) meterQueries(ctx context.Context, next graphql.ResponseHandler) (response *graphql.Response) {
	if graphql.GetOperationContext(ctx).Operation.Operation != ast.Query {
		return next(ctx)
	}
	metered, meter := r.allowance.Begin(ctx, allowance.Queries)
	defer func() { meter.Finish(ctx, sizeOf(response)) }()
	return withinAllowance(next(metered), meter)
}

func withinAllowance(response *graphql.Response, meter *allowance.Meter) *graphql.Response {
	if err := meter.Err(); err != nil {
		return failed(fault.As(err))
	}
	return response
}

// dropFailed saves encoding what was resolved before an operation went past its allowance.
func dropFailed(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	result := next(ctx)
	if meter := allowance.From(ctx); meter != nil && meter.Err() != nil {
		return graphql.Null
	}
	return result
}

func sizeOf(response *graphql.Response) int {
	if response == nil {
		return 0
	}
	return len(response.Data) + len(response.Errors)*errorBytes
}

// typeNames has, for each type of object, the names by which a fragment can apply to it.
type typeNames map[string][]string

func typeNamesOf(schema *ast.Schema) typeNames {
	names := typeNames{}
	for name, object := range schema.Types {
		if object.Kind == ast.Object {
			names[name] = []string{name}
			for _, abstract := range schema.GetImplements(object) {
				names[name] = append(names[name], abstract.Name)
			}
		}
	}
	return names
}

// meterFields counts what each field loads, and what it will encode, before anything is encoded.
func (names typeNames) meterFields(ctx context.Context, next graphql.Resolver) (result any, err error) {
	meter, field := allowance.From(ctx), graphql.GetFieldContext(ctx)
	if meter == nil {
		return next(ctx) // A subscription is beginning.
	}
	if err := meter.Err(); err != nil {
		return nil, err
	}
	switch {
	case field.Object == "Mutation":
		result, err = mutate(ctx, meter, next)
	case field.IsResolver || field.IsMethod:
		result, err = allowance.Read(ctx, next)
	default:
		result, err = next(ctx)
	}
	if err != nil {
		return nil, err
	}
	return result, meter.Take(names.encodedBytes(ctx, field.Field, result))
}

// encodedBytes counts an object's fields with the object, since gqlgen answers __typename unseen.
func (names typeNames) encodedBytes(ctx context.Context, field graphql.CollectedField, result any) int {
	value := reflect.Indirect(reflect.ValueOf(result))
	if !value.IsValid() {
		return 0
	}
	if len(field.Selections) == 0 {
		return scalarBytes(value)
	}
	bytes := elementBytes
	// The executor is about to ask the same, and is then given this answer.
	for _, inner := range graphql.CollectFields(graphql.GetOperationContext(ctx), field.Selections, names[field.Definition.Type.Name()]) {
		bytes += fieldBytes + len(inner.Alias)
	}
	if value.Kind() == reflect.Slice {
		return bytes * value.Len()
	}
	return bytes
}

func scalarBytes(value reflect.Value) (bytes int) {
	switch {
	case value.Kind() == reflect.String:
		return quotedBytes(value.String())
	case value.Type() == reflect.TypeFor[json.RawMessage]():
		return value.Len()
	case value.Type() == reflect.TypeFor[domain.Artifacts]():
		artifacts, _ := reflect.TypeAssert[domain.Artifacts](value)
		for name, artifact := range artifacts {
			bytes += elementBytes + escapedBytes*len(name) + len(artifact)
		}
	case value.Kind() == reflect.Slice:
		for i := range value.Len() {
			bytes += elementBytes + scalarBytes(value.Index(i))
		}
	}
	return bytes
}

// escapedBytes is the most that JSON writes for one byte.
const escapedBytes = len(`\u0000`)

func quotedBytes(text string) int {
	bytes := len(text)
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\' || c == '\n':
			bytes++
		case c < ' ':
			bytes += escapedBytes - 1
		}
	}
	return bytes
}

// meterErrors counts each error, and drops those that only follow from going past the allowance.
func meterErrors(present graphql.ErrorPresenterFunc) graphql.ErrorPresenterFunc {
	return func(ctx context.Context, err error) *gqlerror.Error {
		meter := allowance.From(ctx)
		if meter == nil {
			return present(ctx, err)
		}
		if meter.Err() == nil {
			if presented := present(ctx, err); meter.Take(errorBytes+len(presented.Message)+len(presented.Path.String())) == nil {
				return presented
			}
		}
		return nil
	}
}

// changes is what a document of mutations has done so far.
type changes struct {
	// applied has the names, in the response, of those that have committed.
	applied []string
}

type changesKey struct{}

// mutate makes a change, which is never metered. Its resolver reads its answer only afterwards,
// so going past the allowance means that it was made too.
func mutate(ctx context.Context, meter *allowance.Meter, next graphql.Resolver) (any, error) {
	meter.Pause()
	result, err := next(ctx)
	if err == nil || meter.Err() != nil {
		made, _ := ctx.Value(changesKey{}).(*changes)
		made.applied = append(made.applied, graphql.GetFieldContext(ctx).Field.Alias)
	}
	return result, err
}

// meterMutations holds the answers of mutations to their allowance. Whatever goes wrong after a
// change has committed, the error says that it has.
func (r *resolver) meterMutations(ctx context.Context, next graphql.ResponseHandler) (response *graphql.Response) {
	if graphql.GetOperationContext(ctx).Operation.Operation != ast.Mutation {
		return next(ctx)
	}
	made := &changes{}
	metered, meter := r.allowance.Begin(context.WithValue(ctx, changesKey{}, made), allowance.Answers)
	defer func() { meter.Finish(ctx, sizeOf(response)) }()
	response = withinAllowance(next(metered), meter)
	if response == nil || len(response.Errors) == 0 || len(made.applied) == 0 {
		return response
	}
	first := response.Errors[0]
	first.Extensions["applied"] = made.applied
	first.Message = strings.Join(made.applied, ", ") + " was carried out, and must not be sent again; after that, " + first.Message
	if response.Data == nil {
		response.Data = json.RawMessage("null") // With no data at all, it would say that nothing had run.
	}
	return response
}
