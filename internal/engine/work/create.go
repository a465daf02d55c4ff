package work

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// OrderRequest is a work order as a caller writes it.
type OrderRequest struct {
	Factory        string
	Goal           string
	Items          []ItemSpec
	Budget         *budget.Input
	Autonomy       domain.Autonomy
	IdempotencyKey string
	// Labels are left out of the digest of a request that has none, like an item's.
	Labels []string `json:",omitzero"`
}

// ItemSpec describes a new item. Only the planner sets Guidance and Covers.
type ItemSpec struct {
	Key      string
	Title    string
	Intake   string
	Input    json.RawMessage
	Guidance string
	// DependsOn and Covers hold keys.
	DependsOn []string
	Covers    []string

	// These are left out of the digest of a request that does not use them, which keeps stored idempotency keys true.
	BuildsOn     []string `json:",omitzero"`
	Ticket       string   `json:",omitzero"`
	TimesOrdered int      `json:",omitzero"`
	Labels       []string `json:",omitzero"`
}

// Create orders work and returns the order's ID. A faulty order is refused whole.
func (s *Service) Create(ctx context.Context, request OrderRequest) (id string, err error) {
	if len(request.Items) > s.MaxItems {
		return "", fault.New(fault.LimitExceeded, "the order has %d items and the limit is %d; split it", len(request.Items), s.MaxItems)
	}
	key := access.NewIdempotencyKey(ctx, "workOrderCreate", request.IdempotencyKey, request)
	request = request.masked(s.Store.Secrets)
	err = s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if id, err = key.Recall(ctx, tx); id != "" || err != nil {
			return err
		}
		id = domain.OrderID.New()
		if err := lockTickets(ctx, tx, request); err != nil {
			return err
		}
		if err := tx.Lock(ctx, store.Scope{Factory: request.Factory, Order: id}); err != nil {
			return err
		}
		current, err := s.Factories.Get(ctx, tx.Client, request.Factory)
		if err != nil {
			return err
		}
		limit, budgetFaults := request.Budget.Parse()
		faults := slices.Concat(request.faults(), request.labelFaults(), CheckItems(current.Definition, request.Items, nil), budgetFaults)
		if err := fault.Invalid("the order", faults); err != nil {
			return err
		}
		if err := checkAgainstEarlier(ctx, tx, request); err != nil {
			return err
		}
		factories, err := s.withNeighbours(ctx, tx, current)
		if err != nil {
			return err
		}
		key.Remember(tx, id)
		orderer := access.From(ctx)
		order := openOrder(tx, &ent.WorkOrder{
			ID: id, Goal: request.Goal, Budget: limit, Autonomy: request.Autonomy, OrderedBy: orderer.Name, OrdererID: orderer.UserID,
			Labels: distinct(request.Labels),
		}, factories)
		for _, item := range order.addItems(request.Items, domain.ItemWaiting, nil) {
			order.startIfReady(item)
		}
		return s.drawConsequences(ctx, order)
	})
	return id, err
}

// masked returns the request with the secrets in its words masked. Inputs are for workers, and stay as they are.
func (r OrderRequest) masked(secrets *secret.Masker) OrderRequest {
	r.Goal, r.Labels, r.Items = secrets.Text(r.Goal), maskedLabels(secrets, r.Labels), slices.Clone(r.Items)
	for i, item := range r.Items {
		r.Items[i].Title, r.Items[i].Labels = secrets.Text(item.Title), maskedLabels(secrets, item.Labels)
	}
	return r
}

func (r OrderRequest) faults() []fault.Fault {
	var faults []fault.Fault
	if domain.Blank(r.Goal) {
		faults = append(faults, fault.Fault{Path: "goal", Message: "is empty; say what the order is for"})
	}
	if len(r.Items) == 0 {
		faults = append(faults, fault.Fault{Path: "items", Message: "is empty; list at least one item"})
	}
	if r.Autonomy != "" && !slices.Contains(domain.Autonomies(), r.Autonomy) {
		faults = append(faults, fault.Fault{Path: "autonomy", Message: fmt.Sprintf("must be one of %v", domain.Autonomies())})
	}
	return faults
}

// openOrder adds a new order, which nobody else can see until the transaction commits.
func openOrder(tx *store.Tx, row *ent.WorkOrder, factories Factories) *Order {
	row.Factory, row.Status, row.CreatedAt = factories.Own.Name, domain.OrderOpen, tx.Now
	tx.Add(row)
	tx.Record(row.ID, "order.created", store.Data{"factory": row.Factory, "goalDigest": evidence.Digest(row.Goal), "budget": row.Budget})
	order := NewOrder(tx, row, factories)
	order.Whole = true
	return order
}

// addItems adds items that passed [CheckItems], and links them both ways with each other and
// with the existing ones.
func (o *Order) addItems(specs []ItemSpec, status domain.ItemStatus, existing []*ent.Item) []*ent.Item {
	byKey := make(map[string]*ent.Item, len(existing)+len(specs))
	for _, item := range existing {
		byKey[item.Key] = item
	}
	added := make([]*ent.Item, len(specs))
	for i, spec := range specs {
		added[i] = &ent.Item{
			ID: domain.ItemID.New(), Factory: o.Factory, OrderID: o.ID, Key: spec.Key, Title: spec.Title, Intake: spec.Intake,
			Input: spec.Input, Guidance: spec.Guidance, Status: status, DependsOn: spec.DependsOn,
			BuildsOn: distinct(spec.BuildsOn), Ticket: spec.Ticket, TimesOrdered: spec.TimesOrdered, Labels: distinct(spec.Labels),
		}
		byKey[spec.Key] = added[i]
		o.Tx.Add(added[i])
	}
	for i, item := range added {
		for _, key := range distinct(specs[i].DependsOn) {
			if dependency := byKey[key]; !dependency.Met {
				item.BlockedBy, dependency.Dependents = append(item.BlockedBy, dependency.ID), append(dependency.Dependents, item.ID)
			}
		}
		for _, key := range distinct(specs[i].Covers) {
			covered := byKey[key]
			item.Covers, covered.CoveredBy = append(item.Covers, covered.ID), append(covered.CoveredBy, item.ID)
			item.Lineage = slices.Concat(item.Lineage, lineageAfter(covered))
		}
	}
	return added
}

// lineageAfter lists the pieces whose actions must not be repeated by work that follows an item's.
func lineageAfter(item *ent.Item) []string { return append(slices.Clone(item.Lineage), item.CardID) }

func distinct(keys []string) []string { return slices.Compact(slices.Sorted(slices.Values(keys))) }

func without(ids []string, id string) []string {
	return slices.DeleteFunc(ids, func(other string) bool { return other == id })
}
