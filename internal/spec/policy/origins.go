package policy

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/keys"
	"github.com/andon/andon/internal/spec/webpage"
)

var origin = keys.Text(readOrigin, keys.Schema{Type: "string", Pattern: "^https?://"})

func readOrigin(v *document.Value) string {
	text := v.Text()
	address, err := webpage.ParseURL(text)
	switch {
	case err != nil || !strings.HasPrefix(address.Scheme, "http"):
		v.Faultf("%.80q is not an origin; write one as https://HOST or https://HOST:PORT, with no wildcard", text)
	case address.Path != "/" || strings.ContainsAny(text, "?#@"):
		v.Faultf("an origin has only a scheme, a host and a port; write %q, and match paths in a rule", address.Origin)
	}
	return address.Origin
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
			return fmt.Errorf("%s is outside the policy's origins", excerpt(string(fields["url"])))
		}
	}
	return nil
}

// Reaches reports whether the address is on one of the policy's origins, or is the blank page.
func (p *Policy) Reaches(address string) bool {
	return address == webpage.BlankURL || webpage.OnOrigin(address, p.Origins)
}
