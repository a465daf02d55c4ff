package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/location"
)

func readOrigins(v *document.Value) []string {
	var origins []string
	for _, item := range v.Items() {
		text := item.Text()
		switch address, err := location.ParseURL(text); {
		case item.Faulty():
		case err != nil || !strings.HasPrefix(address.Scheme, "http"):
			item.Faultf("%.80q is not an origin; write one as https://HOST or https://HOST:PORT, with no wildcard", text)
		case address.Path != "/" || strings.ContainsAny(text, "?#@"):
			item.Faultf("an origin has only a scheme, a host and a port; write %q, and match paths in a rule", address.Origin)
		default:
			origins = append(origins, address.Origin)
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

// checkOrigins holds the observation's url, and any argument named url, to a policy that lists origins.
func (p *Policy) checkOrigins(proposal Proposal, in Situation) error {
	if len(p.Origins) == 0 {
		return nil
	}
	for _, object := range []json.RawMessage{in.Observation, proposal.Arguments} {
		var fields map[string]json.RawMessage
		if json.Unmarshal(object, &fields) != nil || fields["url"] == nil {
			continue
		}
		var address string
		if json.Unmarshal(fields["url"], &address) != nil || !p.Reaches(address) {
			return fmt.Errorf("%s is outside the policy's origins", brief(string(fields["url"])))
		}
	}
	return nil
}

// Reaches reports whether the address is on one of the policy's origins, or is the blank page.
func (p *Policy) Reaches(address string) bool {
	return address == location.BlankPage || location.OnOrigin(address, p.Origins)
}
