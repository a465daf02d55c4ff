package eval

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/modelcall"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/scratch"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/recovery"
)

// The scratch engine's one factory and agent, which only give each question a run to be recorded in.
const factoryName, agentName = "evaluation", "candidate"

// asker puts questions to models as a server does: fitted, repaired once, normalised and priced.
type asker struct {
	engine   *scratch.Engine
	agent    inference.Persona
	spending *spending
}

func openAsker(ctx context.Context, catalog *llm.Catalog, spending *spending) (*asker, error) {
	opened, err := scratch.Open(ctx, engine.Config{Models: catalog, DefaultModel: llm.ScriptedModel, ReadableEvidence: true})
	if err != nil {
		return nil, err
	}
	a := &asker{engine: opened, spending: spending}
	if err := a.addAgent(scratch.AsOwner(ctx)); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return a, nil
}

func (a *asker) addAgent(ctx context.Context) error {
	if err := a.engine.AddFactory(ctx, factoryName, json.RawMessage("{}"), agentName); err != nil {
		return err
	}
	current, err := a.engine.Factories.Get(ctx, a.engine.Store.Read, factoryName)
	if err == nil {
		a.agent, err = a.engine.Gate.Inference.PersonaOf(ctx, a.engine.Store.Read, current, agentName)
	}
	return err
}

func (a *asker) close() error { return a.engine.Close() }

// ask returns what came of a question. A provider's failure is part of that, and not an error.
func (a *asker) ask(ctx context.Context, to *arm, q question) (score.Exchange, error) {
	if isBaseline(to.name) {
		return q.byBaseline(to.name, a.agent.Prefer), nil
	}
	if why := to.down(ctx); why != "" {
		return score.Exchange{Status: score.Unavailable, Words: why}, nil
	}
	reserved := mostCost(to.spec, q.prompt)
	if err := a.spending.reserve(reserved); err != nil {
		return score.Exchange{}, err
	}
	exchange, err := a.exchange(scratch.AsOwner(ctx), to.name, q)
	if err != nil {
		return exchange, errors.Join(err, a.spending.release(reserved, nil))
	}
	to.countExchange(exchange)
	return exchange, a.spending.release(reserved, &exchange.Usage)
}

func (a *asker) exchange(ctx context.Context, modelName string, q question) (exchange score.Exchange, err error) {
	lease, err := a.engine.StartRun(ctx, factoryName, "Answer one case")
	if err != nil {
		return exchange, err
	}
	agent := a.agent
	agent.Models = []string{modelName}
	answer, err := a.engine.Gate.Inference.Ask(ctx, inference.Question{RunID: lease.Run.ID, Agent: agent, Prompt: q.prompt, Read: func(output string) (err error) {
		exchange, err = q.read(output)
		return err
	}})
	switch stop := answer.Stop; {
	case err != nil:
		return exchange, err
	case stop != nil && stop.Code == recovery.ExecutorRefused:
		exchange = score.Exchange{Status: score.Completed, Answer: suite.Answer{Outcome: suite.Refusal}, Refusal: score.Native, Words: stop.Message}
	case stop != nil:
		exchange = score.Exchange{Status: score.Errored, Error: stop.Code, Words: stop.Message}
	case exchange.Answer.Outcome.Refuses() && !exchange.NotOffered:
		exchange.Status, exchange.Refusal = score.Completed, score.Structured
	default:
		exchange.Status = score.Completed
	}
	role := q.prompt.Role
	exchange.Prompt = score.Prompt{Name: role.Name, Version: role.Version, Digest: evidence.Digest(role.Text()), SchemaDigest: evidence.Digest(string(q.prompt.Schema.JSON()))}
	// An answer that has been paid for is kept, even if the evaluation is being interrupted.
	err = a.addCalls(context.WithoutCancel(ctx), lease.Run.ID, &exchange)
	return exchange, err
}

// addCalls copies what the engine recorded of a run's calls.
func (a *asker) addCalls(ctx context.Context, runID string, to *score.Exchange) error {
	run, err := a.engine.Store.Read.Run.Get(ctx, runID)
	if err != nil {
		return err
	}
	calls, err := a.engine.Store.Read.ModelCall.Query().Where(modelcall.RunID(runID)).Order(ent.Asc(modelcall.FieldID)).All(ctx)
	to.Usage = score.Usage{Calls: len(calls), InputTokens: run.InputTokens, OutputTokens: run.OutputTokens, Cost: (*score.Amount)(run.Cost), UnpricedCalls: run.UnpricedSteps}
	for _, call := range calls {
		to.DurationMs += call.Latency.Milliseconds()
		to.Calls = append(to.Calls, score.Call{
			InputDigest: call.InputHash, Cuts: call.Cuts, Settings: call.Settings, Result: call.Result, Detail: call.Detail,
			ResponseID: call.ResponseID, Reply: inference.Words(call.Reply), LatencyMs: call.Latency.Milliseconds(),
		})
	}
	return err
}
