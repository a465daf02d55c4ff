// Package grant keeps standing grants: a person's answer, given once, to a policy's question about like calls.
//
// The gate proposes a grant and decides where one may count. This package holds each to its scope,
// its expiry, its count and its revocation. Every use and the revocation take the grant's lock, after
// any run's, and are signed into the grant's own chain, which so shows their order.
package grant

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entgrant "github.com/andon/andon/ent/grant"
	"github.com/andon/andon/ent/predicate"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/spec/pattern"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// The bounds of a grant.
const (
	DefaultLifetime = 24 * time.Hour
	// MaxLifetime is long enough for a project. What should last longer belongs in the policy.
	MaxLifetime = 90 * 24 * time.Hour
	MaxUses     = 1_000_000
)

// Scope is whose calls a grant covers.
type Scope string

// The scopes.
const (
	Run     Scope = "RUN"
	Order   Scope = "ORDER"
	Factory Scope = "FACTORY"
)

// ScopeOf returns a grant's scope.
func ScopeOf(g *ent.Grant) Scope {
	switch {
	case g.RunID != "":
		return Run
	case g.OrderID != "":
		return Order
	}
	return Factory
}

// Status is whether a grant can give a permit, or why not.
type Status string

// The statuses. Ended is of a grant whose run or order has, and Outdated of one whose policy has changed.
const (
	Active   Status = "ACTIVE"
	Revoked  Status = "REVOKED"
	UsedUp   Status = "USED_UP"
	Expired  Status = "EXPIRED"
	Ended    Status = "ENDED"
	Outdated Status = "OUTDATED"
)

// StatusOf is what a grant's own row says, which is never Ended or Outdated.
func StatusOf(g *ent.Grant, now time.Time) Status {
	switch {
	case g.RevokedAt != nil:
		return Revoked
	case g.MaxUses > 0 && g.Uses >= g.MaxUses:
		return UsedUp
	case !g.ExpiresAt.After(now):
		return Expired
	}
	return Active
}

// active matches the rows of which [StatusOf] is Active.
func active(now time.Time) predicate.Grant {
	return entgrant.And(entgrant.ExpiresAtGT(now), entgrant.RevokedAtIsNil(),
		entgrant.Or(entgrant.MaxUses(0), sql.FieldsLT(entgrant.FieldUses, entgrant.FieldMaxUses)))
}

// Standing matches the grants that are Active or Outdated. To restore its policy makes one of those active again.
func Standing(now time.Time) predicate.Grant {
	return entgrant.And(active(now), notEnded(entrun.Table, entgrant.FieldRunID), notEnded(workorder.Table, entgrant.FieldOrderID))
}

func notEnded(table, column string) predicate.Grant {
	return func(grants *sql.Selector) {
		scopes := sql.Table(table)
		grants.Where(sql.NotExists(sql.Dialect(grants.Dialect()).Select(scopes.C("id")).From(scopes).
			Where(sql.And(sql.ColumnsEQ(scopes.C("id"), grants.C(column)), sql.NotNull(scopes.C("ended_at"))))))
	}
}

// Limits say how far a person lets a grant go. Either may be nil.
type Limits struct {
	ExpiresAt *time.Time
	MaxUses   *int
}

// Add makes a drafted grant the caller's, and signs it. The run is the one whose held call it came from.
// The transaction must have begun with [access.LockTokens].
func Add(ctx context.Context, tx *store.Tx, g *ent.Grant, limits Limits, from *ent.Run) error {
	g.ExpiresAt = tx.Now.Add(DefaultLifetime)
	if limits.ExpiresAt != nil {
		g.ExpiresAt = limits.ExpiresAt.UTC().Truncate(time.Microsecond)
	}
	switch {
	case !g.ExpiresAt.After(tx.Now):
		return fault.New(fault.InvalidInput, "expiresAt has passed already")
	case g.ExpiresAt.After(tx.Now.Add(MaxLifetime)):
		return fault.New(fault.InvalidInput, "a grant lasts %s at most; for longer, add a rule to the policy", document.FormatDuration(MaxLifetime))
	case limits.MaxUses == nil:
	case *limits.MaxUses < 1 || *limits.MaxUses > MaxUses:
		return fault.New(fault.InvalidInput, "maxUses must be from 1 to %d; leave it out for any number", MaxUses)
	default:
		g.MaxUses = *limits.MaxUses
	}
	caller := access.From(ctx)
	g.ID, g.GrantedBy, g.GranterID, g.CreatedAt = domain.GrantID.New(), caller.Name, caller.TokenID, tx.Now
	tx.Add(g)
	tx.Record(g.ID, "grant.created", store.Data{
		"factory": g.Factory, "workOrderId": g.OrderID, "runId": g.RunID, "policy": g.Policy, "policyDigest": g.PolicyDigest,
		"action": g.Action, "patternDigest": evidence.Digest(string(g.Pattern)), "descriptionDigest": evidence.Digest(g.Description),
		"expiresAt": g.ExpiresAt, "maxUses": g.MaxUses, "grantedBy": g.GrantedBy, "heldRunId": from.ID, "stopId": from.Stop.ID,
	})
	return nil
}

// Covers reports whether a grant is for a call, in a run whose policy now has that digest.
func Covers(g *ent.Grant, run *ent.Run, policyDigest string, call pattern.Call) (bool, error) {
	inScope := g.Factory == run.Factory && (g.OrderID == "" || g.OrderID == run.OrderID) && (g.RunID == "" || g.RunID == run.ID)
	if !inScope || g.Policy != run.Policy || g.PolicyDigest != policyDigest {
		return false, nil
	}
	var like pattern.Pattern
	if err := json.Unmarshal(g.Pattern, &like); err != nil {
		return false, fmt.Errorf("read the pattern of %s: %w", g.ID, err)
	}
	return like.Covers(call), nil
}

// Find returns the oldest active grant that [Covers] a call, or nil. The grant is locked, so it stays active until tx ends.
func Find(ctx context.Context, tx *store.Tx, run *ent.Run, policyDigest string, call pattern.Call) (*ent.Grant, error) {
	candidates, err := tx.Grant.Query().Where(entgrant.Factory(run.Factory), entgrant.Action(call.Action), active(tx.Now),
		entgrant.OrderIDIn("", run.OrderID), entgrant.RunIDIn("", run.ID)).Order(ent.Asc(entgrant.FieldID)).All(ctx)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		if covers, err := Covers(candidate, run, policyDigest, call); err != nil {
			return nil, err
		} else if !covers {
			continue
		}
		if g, err := Lock(ctx, tx, run.Factory, candidate.ID); err != nil || StatusOf(g, tx.Now) == Active {
			return g, err
		}
	}
	return nil, nil
}

// Lock locks and loads a grant. Lock several in the order of their IDs.
func Lock(ctx context.Context, tx *store.Tx, factory, id string) (*ent.Grant, error) {
	if err := tx.Lock(ctx, store.Scope{Factory: factory, Piece: id}); err != nil {
		return nil, err
	}
	return store.Get(ctx, tx, id, tx.Grant.Get)
}

// Use counts a permit against the grant that [Find] returned, and names the grant on the permit and in its event.
func Use(tx *store.Tx, g *ent.Grant, permit *ent.Permit, issued store.Data) {
	g.Uses++
	permit.GrantID = g.ID
	issued["grantId"], issued["grantedBy"], issued["granterId"], issued["grantedAt"] = g.ID, g.GrantedBy, g.GranterID, g.CreatedAt.UTC()
	tx.Record(g.ID, "grant.used", store.Data{"permitId": permit.ID, "runId": permit.RunID, "actionDigest": permit.ActionDigest, "uses": g.Uses})
}
