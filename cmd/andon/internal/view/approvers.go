package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/andon/andon/client"
)

const namesShown = 12

// approvers shows who has approved a held action, and who still can.
func (p *page) approvers(of client.Approvers) {
	p.field("needs", of.Needed)
	for _, approver := range of.Approved {
		p.field("approved by", approver.By+", "+stamp(approver.At))
	}
	names := strings.Join(of.StillCan[:min(len(of.StillCan), namesShown)], ", ")
	if rest := len(of.StillCan) - namesShown; rest > 0 {
		names += fmt.Sprintf(", and %d more", rest)
	}
	if names = cmp.Or(names, "nobody"); len(of.StillCan) < of.Missing {
		names += "; that is too few, so others must sign in first, or be added with `andon user add`"
	}
	p.field("still can", names)
	p.field("not you", of.Refusal)
}
