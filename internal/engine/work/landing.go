package work

import (
	"context"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// maxLandingNames and maxLandingText bound the files and keys that a landing keeps, and each one's length.
	maxLandingNames = 100
	maxLandingText  = 1000
	// namesInSummary is how many items, or files of one, an entry's one line has room for.
	namesInSummary = 3
)

// LandingReport is what came of merging one finished item.
type LandingReport struct {
	ItemID string
	domain.Landing
}

// RecordLandings notes what came of merging items of an order, which may have ended. What was
// already known changes nothing, so a conflict that a person dismissed stays dismissed.
func (s *Service) RecordLandings(ctx context.Context, orderID string, reports []*LandingReport) error {
	if len(reports) > s.MaxItems {
		return fault.New(fault.LimitExceeded, "there are %d landings and the limit is %d; send them in parts", len(reports), s.MaxItems)
	}
	var faults []fault.Fault
	for i, report := range reports {
		if field, message := report.flaw(); field != "" {
			faults = append(faults, fault.Fault{Path: fmt.Sprintf("landings[%d].%s", i, field), Message: message})
		}
		report.mask(s.Store.Secrets)
	}
	if err := fault.Invalid("the landing", faults); err != nil {
		return err
	}
	return s.changeLandings(ctx, orderID, func(o *Order, finished []*ent.Item) error {
		byID := make(map[string]*ent.Item, len(finished))
		for _, item := range finished {
			byID[item.ID] = item
		}
		for _, report := range reports {
			item := byID[report.ItemID]
			if item == nil {
				return fault.Missing("finished item in this work order with the ID", report.ItemID)
			}
			o.recordLanding(item, report.Landing)
		}
		return nil
	})
}

// DismissConflicts takes an order's conflicts out of the inbox.
func (s *Service) DismissConflicts(ctx context.Context, orderID string) error {
	return s.changeLandings(ctx, orderID, func(o *Order, finished []*ent.Item) error {
		unsettled := Unsettled(finished)
		if len(unsettled) == 0 {
			return fault.New(fault.Conflict, "the work order has no conflict in the inbox")
		}
		for _, item := range unsettled {
			dismissed := *item.Landing
			dismissed.Dismissed = true
			item.Landing = &dismissed
		}
		o.Tx.Record(o.ID, "conflicts.dismissed", store.Data{"itemIds": pluck(unsettled, func(item *ent.Item) string { return item.ID })})
		return nil
	})
}

// Landings asks for the items of an order that can have a landing.
func Landings(db *ent.Client, orderID string) *ent.ItemQuery {
	return db.Item.Query().Where(entitem.OrderID(orderID), entitem.Met(true), entitem.StatusEQ(domain.ItemFinished)).Order(ent.Asc(entitem.FieldID))
}

// Unsettled picks the items that a conflict keeps from landing, and that wait for a person.
func Unsettled(items []*ent.Item) []*ent.Item {
	return slices.DeleteFunc(slices.Clone(items), func(item *ent.Item) bool { return !item.Landing.Unsettled() })
}

func (s *Service) changeLandings(ctx context.Context, orderID string, change func(o *Order, finished []*ent.Item) error) error {
	return s.ChangeOrder(ctx, orderID, func(ctx context.Context, o *Order) error {
		if o.ErasedAt != nil {
			return fault.New(fault.Conflict, "the work order has been erased, so it can no longer be landed; merge its branches with git")
		}
		finished, err := store.All(ctx, o.Tx, Landings(o.Tx.Client, o.ID))
		if err != nil {
			return err
		}
		if err := change(o, finished); err != nil {
			return err
		}
		subject := domain.LandingSubject(o.ID)
		if summary := conflictSummary(Unsettled(finished)); summary == "" {
			inbox.Close(o.Tx, subject)
		} else {
			summary = fmt.Sprintf("%q %s", domain.Excerpt(o.Goal), summary)
			inbox.Open(o.Tx, &ent.InboxEntry{Factory: o.Factory, Kind: domain.InboxMergeConflict, SubjectID: subject, OrderID: o.ID, Summary: summary})
		}
		return nil
	})
}

func (o *Order) recordLanding(item *ent.Item, landing domain.Landing) {
	if known := item.Landing; known != nil {
		if landing.At, landing.Dismissed = known.At, known.Dismissed; reflect.DeepEqual(landing, *known) {
			return
		}
	}
	landing.At, landing.Dismissed = o.Tx.Now, false
	item.Landing = &landing
	o.Tx.Record(o.ID, "landing.recorded", store.Data{
		"itemId": item.ID, "status": landing.Status, "commit": landing.Commit,
		"urlDigest": evidence.Digest(landing.URL), "filesDigest": evidence.Digest(strings.Join(landing.Files, "\n")),
	})
	feed.Publish(o.Tx, domain.TopicCards, domain.Updated, o.Factory, item.CardID)
}

// conflictSummary returns "" if none of the items conflicts. Those that were blocked then need only be landed.
func conflictSummary(unsettled []*ent.Item) string {
	var conflicts, blocked []string
	for _, item := range unsettled {
		if item.Landing.Status == domain.LandingBlocked {
			blocked = append(blocked, item.Key)
		} else {
			conflicts = append(conflicts, item.Key+" conflicts in "+someOf(item.Landing.Files, ", "))
		}
	}
	if len(conflicts) == 0 {
		return ""
	}
	summary := "did not all land: " + someOf(conflicts, "; ") + "."
	if len(blocked) > 0 {
		summary += " That holds up " + someOf(blocked, ", ") + "."
	}
	return plaintext.Line(summary)
}

func someOf(names []string, separator string) string {
	if len(names) <= namesInSummary {
		return strings.Join(names, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(names[:namesInSummary], separator), separator, len(names)-namesInSummary)
}

// flaw returns the field that is wrong, if one is, and why.
func (r *LandingReport) flaw() (field, message string) {
	address, err := url.Parse(r.URL)
	isPage := err == nil && (address.Scheme == "https" || address.Scheme == "http") && address.Host != "" && address.User == nil
	switch {
	case (r.Commit != "" || r.Status == domain.LandingLanded) && !domain.IsCommit(r.Commit):
		return "commit", "must be the full ID of the commit that merged the item"
	case (r.URL != "" || r.Status == domain.LandingPullRequest) && (!isPage || len(r.URL) > maxLandingText):
		return "url", "must be the pull request's http or https address, with no password"
	case r.Status == domain.LandingConflict && len(r.Files) == 0:
		return "files", "is empty; name the files that conflict"
	}
	return "", ""
}

// mask also bounds what is kept.
func (r *LandingReport) mask(secrets *secret.Masker) {
	keep := func(text string) string { return store.Storable(plaintext.Clip(secrets.Text(text), maxLandingText)) }
	keepAll := func(names []string) (kept []string) {
		for _, name := range names[:min(len(names), maxLandingNames)] {
			kept = append(kept, keep(name))
		}
		return kept
	}
	r.Branch, r.URL, r.Files, r.BlockedBy = keep(r.Branch), keep(r.URL), keepAll(r.Files), keepAll(r.BlockedBy)
}
