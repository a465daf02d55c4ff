package model

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/engine/factory"
)

// Connection is one page of a list.
type Connection[Node ent.Row] struct {
	Nodes    []Node
	PageInfo PageInfo
	// Count is called only if the total is asked for.
	Count func(ctx context.Context) (int, error)
}

// Edge is a node with its cursor.
type Edge[Node ent.Row] struct {
	Cursor string
	Node   Node
}

// PageInfo is where a page lies in its list.
type PageInfo struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       string
}

// Edges returns the page's nodes with their cursors.
func (c *Connection[Node]) Edges() []Edge[Node] {
	edges := make([]Edge[Node], len(c.Nodes))
	for i, node := range c.Nodes {
		edges[i] = Edge[Node]{Cursor: node.RowID(), Node: node}
	}
	return edges
}

// TotalCount counts what matches, on all pages.
func (c *Connection[Node]) TotalCount(ctx context.Context) (int, error) { return c.Count(ctx) }

// The schema's names for connections and edges.
//
//nolint:revive // They say all that there is to say.
type (
	AttemptConnection        = Connection[*ent.Attempt]
	AttemptEdge              = Edge[*ent.Attempt]
	SignedEventConnection    = Connection[*ent.Event]
	SignedEventEdge          = Edge[*ent.Event]
	CardConnection           = Connection[*ent.Card]
	CardEdge                 = Edge[*ent.Card]
	DecisionConnection       = Connection[*ent.Decision]
	DecisionEdge             = Edge[*ent.Decision]
	FactoryConnection        = Connection[*factory.Current]
	FactoryEdge              = Edge[*factory.Current]
	FactoryVersionConnection = Connection[*ent.FactoryVersion]
	FactoryVersionEdge       = Edge[*ent.FactoryVersion]
	GrantConnection          = Connection[*ent.Grant]
	GrantEdge                = Edge[*ent.Grant]
	InboxEntryConnection     = Connection[*ent.InboxEntry]
	InboxEntryEdge           = Edge[*ent.InboxEntry]
	PermitConnection         = Connection[*ent.Permit]
	PermitEdge               = Edge[*ent.Permit]
	RunConnection            = Connection[*ent.Run]
	RunEdge                  = Edge[*ent.Run]
	ScanAlertConnection      = Connection[*ent.Alert]
	ScanAlertEdge            = Edge[*ent.Alert]
	TokenConnection          = Connection[*ent.Token]
	TokenEdge                = Edge[*ent.Token]
	UserConnection           = Connection[*ent.User]
	UserEdge                 = Edge[*ent.User]
	WorkOrderConnection      = Connection[*ent.WorkOrder]
	WorkOrderEdge            = Edge[*ent.WorkOrder]
	WorkOrderItemConnection  = Connection[*ent.Item]
	WorkOrderItemEdge        = Edge[*ent.Item]
)
