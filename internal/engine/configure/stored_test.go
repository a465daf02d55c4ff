package configure_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/configure"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/invariant"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAStoredDefinitionKeepsItsMeaningThoughItsTextWouldNowBeRefused(t *testing.T) {
	const doubtful = `format: 1
name: old
agents:
  lead:
    instructions: Watch issue #123
workflows: {w: {intakes: [s], stations: {s: {queue: q, next: done}}}}
policies:
  p:
    actions: {call: {effect: write, arguments: {properties: {to: {enum: [+4930123456]}}}}}
    rules: [{allow: "true"}]
`
	EachWorld(t, "{format: 1, name: other}", func(t *testing.T, w *World) {
		ctx, registry := access.AsSystem(t.Context()), w.Server.Engine().Factories
		_, err := w.ApplyFactory(ctx, client.FactoryApplyInput{Definition: doubtful})
		require.ErrorContains(t, err, "2 faults")
		Must(registry.Apply(ctx, configure.Draft{Source: doubtful, Stored: true}, nil))(t)
		meaning := Must(definition.ParseStored([]byte(doubtful), 0))(t)
		require.Equal(t, "Watch issue", meaning.Agents["lead"].Instructions)

		replica, api := w.Replica()
		current := func() *definition.Factory {
			return Must(replica.Engine().Factories.Get(ctx, replica.Engine().Store.Read, "old"))(t).Definition
		}
		require.Equal(t, meaning.Digest(), current().Digest())
		Must(api.SimulateFactory(ctx, client.FactorySimulateInput{Factory: "old", Scenario: "items: [{key: a, intake: w/s}]"}))(t)

		require.NoError(t, registry.Edit(ctx, "old", 1, definition.Set(5, "loopLimit")))
		require.Len(t, definition.Diff(meaning, current()), 1)
		Must(api.RollbackFactory(ctx, client.FactoryRollbackInput{Factory: "old", Version: 1}))(t)
		require.Equal(t, meaning.Digest(), current().Digest())
		Must(api.CreateWorkOrder(ctx, client.WorkOrderCreateInput{
			Factory: "old", Goal: "g", Items: []client.WorkOrderItemInput{{Key: "a", Title: "a", Intake: "w/s"}},
		}))(t)
		require.Empty(t, Must(invariant.Check(ctx, replica.Engine().Store.Read))(t).Violations)
	})
}
