package simulate

import (
	"context"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/spec/definition"
)

// agents plays the models behind supervisors and the planner.
type agents struct {
	// asked is the agent whose turn it is, and lastReply what it last said.
	asked     string
	lastReply *reply
}

func (s *simulation) nextReply(agent string) *reply {
	for _, line := range s.replies[agent] {
		if s.used.left(&line.scriptLine) {
			return line
		}
	}
	return nil
}

// scriptedModels puts the script in the place of each of an agent's models, so that its fallbacks are
// tried as they would be live. With no reply left, the agent follows rules.
func (s *simulation) scriptedModels(agent string, models []string) []string {
	if s.asked = agent; s.nextReply(agent) == nil {
		why, instead := "has no scripted replies", ""
		if len(s.replies[agent]) > 0 {
			why = "ran out of scripted replies"
		}
		if models[0] != definition.RulesModel {
			instead = " in place of " + models[0]
		}
		s.notef("The agent %s %s, so it followed rules%s.", agent, why, instead)
		return []string{definition.RulesModel}
	}
	scripted := make([]string, len(models))
	for i, name := range models {
		if scripted[i] = llm.ScriptedModel; i > 0 && name == definition.RulesModel {
			scripted[i] = name
		}
	}
	return scripted
}

// answer is one call to a model. A repair or a fallback that finds the script used up gets its last line again.
func (s *simulation) answer(context.Context, llm.Request) llm.Reply {
	if next := s.nextReply(s.asked); next != nil {
		s.used[&next.scriptLine]++
		s.lastReply = next
	}
	return s.lastReply.Reply
}
