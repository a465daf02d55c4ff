package view

import "github.com/andon/andon/client"

// Replay shows the recorded proposals that a draft treats differently.
func Replay(replay client.PolicyReplay) string {
	var p page
	for _, change := range replay.Changes {
		attempt := change.Attempt
		p.section("%s, under %s, %s", attempt.Run.ID, attempt.Run.Policy, stamp(attempt.CreatedAt))
		p.action("action", attempt.Proposal)
		was := attempt.Classification
		p.field("was", joined(": ", ruling(was.Ruling, was.Effect), was.RulingReason))
		p.field("would be", joined(": ", ruling(change.Ruling, change.Effect), change.Reason))
	}
	p.section("The draft treats %d of %s differently.", len(replay.Changes), Count(replay.Proposals, "recorded proposal"))
	if !replay.Complete {
		p.linef("Older proposals were not looked at. Narrow the replay with --policy or --since.")
	}
	return p.String()
}
