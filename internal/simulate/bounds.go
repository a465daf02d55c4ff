package simulate

import (
	"slices"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/definition"
)

// maxBurst bounds what calls can do within one transaction, which no other limit interrupts.
const maxBurst = 5000

// checkCalls refuses a factory whose calls could open cards, or be refused and retried, without end.
func checkCalls(scenario *Scenario) error {
	calls := slices.DeleteFunc(scenario.factory.Stations(), func(station *definition.Station) bool { return station.Call == nil })
	called := map[definition.Route]bool{}
	for _, station := range calls {
		for _, intake := range station.Call.Intakes {
			called[intake] = true
		}
	}
	var burst int64
	for _, station := range calls {
		each := int64(len(station.Call.Intakes))
		if slices.Contains(station.RetryOn, domain.ClassRouting) {
			each += int64(station.Retries)
		}
		if called[station.Route()] {
			each *= int64(scenario.factory.LoopLimit)
		}
		if burst += each * int64(len(scenario.order.Items)); burst > maxBurst {
			return fault.New(fault.LimitExceeded, "calls such as %s could open or retry more than %d cards at once, which is too many to simulate; "+
				"lower the loopLimit or their retries, or order fewer items", station.Route(), maxBurst)
		}
	}
	return nil
}
