package policy

import (
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/spec/expression"
	"github.com/andon/andon/internal/spec/shell"
	"github.com/andon/andon/internal/spec/toolcall"
)

// paths lists the files that a call of a coding agent's tool may use, taken from the folder
// that the agent was seen to be in.
func (e *evaluator) paths(proposal Proposal, in Situation) ref.Val {
	arguments := gjson.ParseBytes(proposal.Arguments)
	files := toolcall.Files(proposal.Action, arguments)
	if toolcall.IsShell(proposal.Action) {
		command, err := e.parse(arguments.Get("command").String())
		if err != nil {
			return types.WrapErr(err)
		}
		files = command.script.Paths
	}
	if len(files) == 0 {
		files = []string{"."}
	}
	seen, dir := toolcall.SeenIn(in.Observation), toolcall.Folder(arguments)
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = shell.Join(seen.Dir, shell.Join(dir, file))
	}
	return types.NewStringList(types.DefaultTypeAdapter, paths)
}

// call is what a call of a coding agent's tool may do.
func (e *evaluator) call(proposal Proposal, in Situation) ref.Val {
	call := toolcall.Read(proposal.Action, proposal.Arguments, toolcall.SeenIn(in.Observation), in.Workspace)
	e.doubt(call.Unknown)
	hazards := make([]string, len(call.Hazards))
	for i, hazard := range call.Hazards {
		hazards[i] = string(hazard)
	}
	return record(expression.Values{
		"hazards": hazards,
		"known":   call.Unknown == "",
		"paths":   call.Paths,
		"reads":   call.Reads,
		"changes": call.Changes,
		"commands": records(call.Steps, func(s shell.Step) expression.Values {
			return expression.Values{"name": s.Name, "args": s.Args, "wraps": s.Wraps, "paths": s.Paths, "code": s.Code, "plain": s.IsPlain()}
		}),
		"assignments": records(call.Assignments, assignmentFields),
	})
}
