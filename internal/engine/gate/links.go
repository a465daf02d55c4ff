package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/spec/toolcall"
)

// maxLinksNamed keeps a request readable when a glob matches many links.
const maxLinksNamed = 3

// describeLinks tells a person where symbolic links lead from a call's paths, which its arguments
// do not show. Those that leave the workspace come first.
func describeLinks(tool string, arguments []byte, in policy.Situation) string {
	seen := toolcall.SeenIn(in.Observation)
	if len(seen.Links) == 0 {
		return ""
	}
	var leaving, others []string
	for _, detour := range toolcall.Read(tool, arguments, seen, in.Workspace).Detours {
		sentences := &others
		if detour.Leaves() {
			sentences = &leaving
		}
		if sentence := fmt.Sprintf(" A symbolic link leads from %.200q to %.200q.", detour.From, detour.To); !slices.Contains(*sentences, sentence) {
			*sentences = append(*sentences, sentence)
		}
	}
	all := slices.Concat(leaving, others)
	if len(all) > maxLinksNamed {
		all = append(all[:maxLinksNamed], " There are more such links.")
	}
	return strings.Join(all, "")
}
