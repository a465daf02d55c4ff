package graph

import (
	"github.com/andon/andon/graph/generated"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/storage/allowance"
)

// resolver is the root. Each type's resolvers are in the file of its topic.
type resolver struct {
	*engine.Engine
	limits      Limits
	allowance   *allowance.Allowance
	simulations pool
	parsers     pool
	frames      frames
	steps       steps
	eventRows   *eventRows
}

type (
	attemptResolver        struct{ *resolver }
	permitResolver         struct{ *resolver }
	budgetResolver         struct{ *resolver }
	cardResolver           struct{ *resolver }
	decisionResolver       struct{ *resolver }
	factoryResolver        struct{ *resolver }
	factoryVersionResolver struct{ *resolver }
	inboxEntryResolver     struct{ *resolver }
	mutationResolver       struct{ *resolver }
	preparedInputResolver  struct{ *resolver }
	queryResolver          struct{ *resolver }
	queueHoldResolver      struct{ *resolver }
	replanResolver         struct{ *resolver }
	runResolver            struct{ *resolver }
	scanAlertResolver      struct{ *resolver }
	stationResolver        struct{ *resolver }
	subscriptionResolver   struct{ *resolver }
	usageResolver          struct{ *resolver }
	workOrderResolver      struct{ *resolver }
	workOrderItemResolver  struct{ *resolver }
	workflowResolver       struct{ *resolver }
)

func (r *resolver) Attempt() generated.AttemptResolver   { return attemptResolver{r} }
func (r *resolver) Permit() generated.PermitResolver     { return permitResolver{r} }
func (r *resolver) Budget() generated.BudgetResolver     { return budgetResolver{r} }
func (r *resolver) Card() generated.CardResolver         { return cardResolver{r} }
func (r *resolver) Decision() generated.DecisionResolver { return decisionResolver{r} }
func (r *resolver) Factory() generated.FactoryResolver   { return factoryResolver{r} }
func (r *resolver) FactoryVersion() generated.FactoryVersionResolver {
	return factoryVersionResolver{r}
}
func (r *resolver) InboxEntry() generated.InboxEntryResolver       { return inboxEntryResolver{r} }
func (r *resolver) Mutation() generated.MutationResolver           { return mutationResolver{r} }
func (r *resolver) PreparedInput() generated.PreparedInputResolver { return preparedInputResolver{r} }
func (r *resolver) Query() generated.QueryResolver                 { return queryResolver{r} }
func (r *resolver) QueueHold() generated.QueueHoldResolver         { return queueHoldResolver{r} }
func (r *resolver) Replan() generated.ReplanResolver               { return replanResolver{r} }
func (r *resolver) Run() generated.RunResolver                     { return runResolver{r} }
func (r *resolver) ScanAlert() generated.ScanAlertResolver         { return scanAlertResolver{r} }
func (r *resolver) Station() generated.StationResolver             { return stationResolver{r} }
func (r *resolver) Subscription() generated.SubscriptionResolver   { return subscriptionResolver{r} }
func (r *resolver) Usage() generated.UsageResolver                 { return usageResolver{r} }
func (r *resolver) WorkOrder() generated.WorkOrderResolver         { return workOrderResolver{r} }
func (r *resolver) WorkOrderItem() generated.WorkOrderItemResolver { return workOrderItemResolver{r} }
func (r *resolver) Workflow() generated.WorkflowResolver           { return workflowResolver{r} }

// orZero reads an optional argument.
func orZero[T any](optional *T) (value T) {
	if optional != nil {
		return *optional
	}
	return value
}

// orNull is for an optional field whose resolver must return a pointer.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func pointers[T any](values []T) []*T {
	all := make([]*T, len(values))
	for i := range values {
		all[i] = &values[i]
	}
	return all
}
