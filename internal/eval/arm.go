package eval

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/sdk"
	"github.com/andon/andon/internal/storage/evidence"
)

// failuresBeforeProbe is how many calls may fail, with none answered, before a provider is probed.
const failuresBeforeProbe = 5

// arm is one model under evaluation.
type arm struct {
	name, provider string
	catalog        *llm.Catalog
	spec           llm.Spec
	settings       score.Settings

	mu       sync.Mutex
	answered bool
	failures int
	probed   bool
	// unusable is why it is asked no more.
	unusable error
}

func newArms(plan Plan, catalog *llm.Catalog) (arms []*arm, err error) {
	if len(plan.Models) == 0 {
		return nil, fault.New(fault.InvalidInput, "%s mode needs a model; pass --model PROVIDER/MODEL, once for each", plan.Mode)
	}
	for i, name := range plan.Models {
		if slices.Index(plan.Models, name) < i {
			return nil, fault.New(fault.InvalidInput, "the model %.80q is named twice; to ask it more often, use --repeat", name)
		}
		a := &arm{name: name}
		if !isBaseline(name) {
			if err := a.configure(plan, catalog); err != nil {
				return nil, err
			}
		}
		arms = append(arms, a)
	}
	return arms, nil
}

// configure refuses a name that is wrong. A provider that only lacks its key is an unavailable arm.
func (a *arm) configure(plan Plan, catalog *llm.Catalog) error {
	withEveryKey := llm.NewCatalog(plan.Config, sdk.Official{}, func(string) string { return "key" })
	if err := withEveryKey.CheckModel(a.name); err != nil {
		return err
	}
	a.unusable = catalog.CheckModel(a.name)
	a.provider, _, _ = strings.Cut(a.name, "/")
	a.catalog, a.spec = catalog, catalog.Spec(a.name)
	provider := plan.Config.Providers[a.provider]
	a.settings = score.Settings{
		// An address may hold a credential.
		ProviderDigest: evidence.DigestJSON(llm.Provider{API: provider.API, BaseURL: provider.BaseURL, Stream: provider.Stream}),
		MaxInputTokens: a.spec.MaxInputTokens, MaxOutputTokens: a.spec.MaxOutputTokens,
	}
	if price := a.spec.Price; price != nil {
		a.settings.PricePerMillion = &score.Price{Input: score.Amount(price.Input), CachedInput: score.Amount(price.CachedInput), Output: score.Amount(price.Output)}
	} else if plan.MaxCost != nil {
		return fault.New(fault.InvalidInput,
			"no cap can bound what %s costs, since it has no price; give it a pricePerMillion under models in the --config file (0 if it is free), or leave out --max-cost", a.name)
	}
	return nil
}

func (a *arm) countExchange(exchange score.Exchange) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.answered = a.answered || exchange.Answered(); !a.answered {
		a.failures++
	}
}

// down says why the model is not worth asking, or "" if it is. It spares a dead provider's time-out on every case.
func (a *arm) down(ctx context.Context) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.answered && a.failures >= failuresBeforeProbe && !a.probed {
		a.probed, a.unusable = true, a.catalog.Probe(ctx, a.provider)
	}
	if a.answered || a.unusable == nil || ctx.Err() != nil {
		return ""
	}
	return a.unusable.Error()
}
