package definition

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/outline"
)

// Digest is equal for two definitions exactly when they mean the same, however they are written.
func (f *Factory) Digest() string { return f.digest() }

func (f *Factory) outline() outline.Node {
	var agents, workflows, policies []outline.Node
	// The rules model reassigns to the first intake as declared. Nothing else heeds that order.
	var intakeOrder []Route
	for _, agent := range f.Agents {
		agents = append(agents, agent.outline())
		if intakeOrder == nil && slices.Contains(agent.Prefer, domain.ActionReassign) {
			intakeOrder = f.Intakes()
		}
	}
	for _, workflow := range f.Workflows {
		workflows = append(workflows, workflow.outline())
	}
	for name, policy := range f.Policies {
		policies = append(policies, policy.Outline(name))
	}
	return outline.Group("",
		outline.Text("name", f.Name),
		outline.List("model", f.Models),
		count("loopLimit", f.LoopLimit, defaultLoopLimit),
		outline.Section("agents", agents...),
		outline.Section("supervisor",
			outline.Text("agent", f.Supervisor.Agent),
			count("limitPerPiece", f.Supervisor.LimitPerPiece, defaultLimitPerPiece),
			count("limitPerOrder", f.Supervisor.LimitPerOrder, defaultLimitPerOrder),
		),
		outline.Section("planner",
			outline.Text("agent", f.Planner.Agent),
			outline.Keyword("autonomy", f.Planner.Autonomy, defaultAutonomy),
		),
		outline.Section("scan",
			duration("every", f.Scan.Every, defaultScanEvery),
			count("refusals", f.Scan.Refusals, defaultRefusals),
			duration("remindAfter", f.Scan.RemindAfter, defaultRemindAfter),
		),
		outline.Section("workflows", workflows...),
		outline.Order("(order of intakes)", spelled(intakeOrder)),
		outline.Section("policies", policies...),
	)
}

func (a *Agent) outline() outline.Node {
	return outline.Group(a.Name,
		outline.Text("instructions", a.Instructions),
		outline.List("model", a.Models),
		outline.List("memory", a.Memory),
		outline.Setting("enabled", a.Enabled, true, strconv.FormatBool),
		outline.List("prefer", a.Prefer).Default(outline.List("", defaultPrefer())),
	)
}

func (w *Workflow) outline() outline.Node {
	var specialists, stations []outline.Node
	for class, agent := range w.Specialists {
		specialists = append(specialists, outline.Text(strings.ToLower(string(class)), agent))
	}
	for _, station := range w.Stations {
		stations = append(stations, station.outline())
	}
	return outline.Group(w.Name,
		outline.Section("supervisor",
			outline.Text("agent", w.Supervisor.Agent),
			count("limitPerPiece", w.Supervisor.LimitPerPiece, defaultLimitPerPiece),
		),
		outline.Section("specialists", specialists...),
		outline.Set("intakes", spelled(w.Intakes)),
		outline.Section("stations", stations...),
		outline.Order("(order of exits)", spelled(w.Exits())),
	)
}

func (s *Station) outline() outline.Node {
	var checks []outline.Node
	for _, check := range s.Checks {
		checks = append(checks, outline.Text(check.Name, check.Condition.Text))
	}
	return outline.Group(s.Name,
		s.kindOutline(),
		outline.List("memory", s.Memory),
		outline.Text("policy", s.Policy),
		outline.Set("requires", s.Requires),
		outline.Text("accepts", s.Accepts.String()),
		outline.Set("produces", s.Produces),
		outline.Section("checks", checks...),
		count("retries", s.Retries, 0),
		duration("backoff", s.Backoff, defaultBackoff),
		outline.Set("retryOn", document.Lowered(s.RetryOn)).Default(outline.Set("", document.Lowered(defaultRetryOn()))),
		outline.Text("fallback", s.Fallback),
		duration("lease", s.Lease, defaultLease),
		duration("startWithin", s.StartWithin, defaultStartWithin),
		duration("timeout", s.Timeout, defaultTimeout),
		outline.Text("next", s.Next.String()),
		outline.List("routes", spelled(s.Routes)),
	)
}

func (s *Station) kindOutline() outline.Node {
	switch {
	case s.Wait != nil:
		return outline.Group("wait", outline.Text("signal", s.Wait.Signal), duration("within", s.Wait.Within, defaultWithin))
	case s.Call != nil:
		return outline.Group("call", outline.List("intakes", spelled(s.Call.Intakes)), duration("within", s.Call.Within, defaultWithin))
	case s.Crew != nil:
		return outline.List("crew", s.Crew)
	default:
		return outline.Text("queue", s.Queue)
	}
}

func count(key string, value, usual int) outline.Node {
	return outline.Setting(key, value, usual, strconv.Itoa)
}

func duration(key string, value, usual time.Duration) outline.Node {
	return outline.Setting(key, value, usual, document.FormatDuration)
}

func spelled(routes []Route) []string {
	texts := make([]string, len(routes))
	for i, route := range routes {
		texts[i] = route.String()
	}
	return texts
}
