package transport_test

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/andon/andon/internal/base/fault"
)

const sdl = `
	scalar JSON
	type Query {
		caller: String
		echo(value: JSON): JSON
		partial: String
		deferred: String
		slow: String
		panics: String
		forbidden: String
		masked: String
	}
	type Mutation { echo(value: JSON): JSON }
	type Subscription { events: String, expired: String, interrupted: String, panics: String, panicsAtOnce: String }
`

type callerKey struct{}

// feed is the far end of one subscription to events.
type feed struct {
	events chan<- string
	// ended is closed when the transport cancels the subscription.
	ended <-chan struct{}
}

// schema executes an operation's first field, and refuses some operations beforehand.
type schema struct {
	graphql.ExecutableSchema
	parsed *ast.Schema
	feeds  chan feed
}

func (s *schema) Schema() *ast.Schema { return s.parsed }

func (s *schema) Exec(ctx context.Context) graphql.ResponseHandler {
	request := graphql.GetOperationContext(ctx)
	field := firstField(request)
	data := func(value any) *graphql.Response {
		// Generated marshalers, too, leave line breaks in their JSON.
		encoded, err := json.MarshalIndent(map[string]any{field.Alias: value}, "", " ")
		graphql.AddError(ctx, err)
		return &graphql.Response{Data: encoded}
	}

	switch field.Name {
	case "caller":
		return graphql.OneShot(data(ctx.Value(callerKey{})))
	case "echo":
		return graphql.OneShot(data(field.ArgumentMap(request.Variables)["value"]))
	case "partial":
		response := data(nil)
		response.Errors = gqlerror.List{coded(fault.NotFound, "no such thing")}
		return graphql.OneShot(response)
	case "deferred":
		more := true
		return func(context.Context) *graphql.Response {
			response := data("part")
			response.HasNext, more = new(more), false
			return response
		}
	case "slow":
		return func(ctx context.Context) *graphql.Response {
			<-ctx.Done()
			return data("cut short")
		}
	case "panics":
		return func(context.Context) *graphql.Response { panic("secret cause") }
	case "panicsAtOnce":
		panic("secret cause")
	case "expired":
		graphql.AddError(ctx, coded(fault.CursorExpired, "too old"))
		return nil
	case "interrupted":
		return graphql.OneShot(&graphql.Response{Errors: gqlerror.List{coded(fault.Unavailable, "no store")}})
	case "events":
		events := make(chan string)
		s.feeds <- feed{events, ctx.Done()}
		return func(ctx context.Context) *graphql.Response {
			select {
			case event, open := <-events:
				if open {
					return data(event)
				}
			case <-ctx.Done():
			}
			return nil
		}
	default:
		return graphql.OneShot(data("Query"))
	}
}

func (*schema) ExtensionName() string { return "Admission" }

func (*schema) Validate(graphql.ExecutableSchema) error { return nil }

func (*schema) MutateOperationContext(_ context.Context, request *graphql.OperationContext) *gqlerror.Error {
	switch firstField(request).Name {
	case "forbidden":
		return coded(fault.Forbidden, "not for you")
	case "masked":
		return gqlerror.Wrap(errors.New("secret cause"))
	default:
		return nil
	}
}

func firstField(request *graphql.OperationContext) graphql.CollectedField {
	return graphql.CollectFields(request, request.Operation.SelectionSet, nil)[0]
}

func coded(code fault.Code, message string) *gqlerror.Error {
	return &gqlerror.Error{Message: message, Extensions: map[string]any{"code": string(code)}}
}
