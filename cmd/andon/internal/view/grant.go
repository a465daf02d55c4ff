package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/plaintext"
)

// GrantLimits say how far an offered grant would go. MaxUses is zero for any number.
type GrantLimits struct {
	Lifetime time.Duration
	MaxUses  int
}

// GrantOffer shows a held call, the standing grant that it would make, and the command that confirms that.
func GrantOffer(run client.Run, offer client.GrantOffer, limits GrantLimits, confirm string) string {
	var p page
	if run.HeldProposal != nil {
		p.linef("%s holds this for approval:", run.ID)
		p.proposal(*run.HeldProposal)
	}
	p.section("A standing grant would approve it, and allow like calls:")
	p.pattern(offer.Description, offer.Reasons)
	p.field("for", fmt.Sprintf("this %s, under the policy %s", words(offer.Scope), run.Policy))
	uses := "any number of calls"
	if limits.MaxUses > 0 {
		uses = "at most " + Count(limits.MaxUses, "further call")
	}
	p.field("lasts", document.FormatDuration(limits.Lifetime)+", for "+uses)
	latest := ""
	if !offer.Complete {
		latest = "latest "
	}
	p.field("matches", fmt.Sprintf("%d of the %s%s that a rule has held there", offer.Matched, latest, Count(offer.Asked, "call")))
	if offer.Waiting > 0 {
		p.field("settles", Count(offer.Waiting, "other waiting run")+", within its uses")
	}
	p.section("To confirm it:")
	p.commands([]string{confirm})
	p.section("--scope (run, order or factory), --narrow, --expires-in and --max-uses change it.")
	return p.String()
}

// grantCommand offers a grant for a held call. A host is granted to the order, since a program that
// tires of waiting for one ends its run, and the card's retry would ask again.
func grantCommand(run client.InboxRun) string {
	if run.HeldProposal != nil && run.HeldProposal.Action == "connect" {
		return "grant create " + run.ID + " --scope order    # to allow this host in the order's other runs too"
	}
	return "grant create " + run.ID + "    # to allow like calls too"
}

// NewGrant confirms a standing grant, and names the runs that it resumed.
func NewGrant(made client.NewGrant) string {
	var p page
	p.linef("%s is %s, and may make its held call.", made.Run.ID, made.Run.Status)
	for _, run := range made.Settled {
		p.linef("%s waited with a like call, and is %s.", run.ID, run.Status)
	}
	p.grant(made.Grant)
	p.section("To end it:")
	p.commands([]string{"grant revoke " + made.Grant.ID})
	return p.String()
}

// Grants lists standing grants.
func Grants(grants []client.Grant) string {
	if len(grants) == 0 {
		return "No standing grants.\n"
	}
	var p page
	for _, grant := range grants {
		p.grant(grant)
	}
	return p.String()
}

func (p *page) grant(grant client.Grant) {
	p.section("%s  %s", grant.ID, strings.ToUpper(words(grant.Status)))
	p.pattern(grant.Description, grant.Reasons)
	scope := "the factory " + grant.Factory.Name
	if grant.Run != nil {
		scope = grant.Run.ID
	} else if grant.WorkOrder != nil {
		scope = grant.WorkOrder.ID + " " + quoted(grant.WorkOrder.Goal)
	}
	p.field("for", scope+", under the policy "+grant.Policy)
	uses := fmt.Sprint(grant.Uses)
	if grant.MaxUses != nil {
		uses += fmt.Sprintf(" of %d", *grant.MaxUses)
	}
	p.field("uses", uses)
	p.field("granted", stamp(grant.CreatedAt)+" by "+grant.GrantedBy)
	if grant.RevokedAt != nil {
		p.field("revoked", stamp(*grant.RevokedAt)+" by "+grant.RevokedBy)
	} else {
		p.field("expires", stamp(grant.ExpiresAt))
	}
}

// pattern escapes what cannot be seen, since a person grants what is shown.
func (p *page) pattern(description string, reasons []string) {
	p.lines = append(p.lines, "  covers\t"+plaintext.JSON(strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(description)))
	p.field("answers", strings.Join(reasons, "\n"))
}
