package view

import "github.com/andon/andon/client"

func stopper(source client.StopSource) string {
	switch source {
	case client.StopSourceExecutor:
		return "the agent or its worker"
	case client.StopSourceProvider:
		return "the model's provider"
	case client.StopSourceRuntime:
		return "Andon"
	case client.StopSourceOwner:
		return "a person"
	default:
		return "the " + words(source)
	}
}

// advice says how a stopped run's work can go on.
func advice(run client.Run) string {
	switch action := run.StopContext.RecoveryAction; {
	case action == client.RecoveryActionReconcile && run.EndedAt != nil:
		return "Find out whether the unresolved action took effect, and record the answer."
	case action == client.RecoveryActionReconcile:
		return "Find out whether the unresolved action took effect, record the answer, and then retry the run."
	case run.EndedAt != nil && run.Card != nil:
		return "This run cannot be resumed. To see what became of its work, run `andon card show " + run.Card.ID + "`."
	case run.Card != nil && action == client.RecoveryActionNewTask:
		return "This run cannot be resumed. To see how its card can go on, run `andon inbox`."
	case run.EndedAt != nil || action == client.RecoveryActionNewTask:
		return "This run cannot be resumed. Start a new one if the work is still needed."
	case action == client.RecoveryActionRetry:
		return "Retry the run."
	case action == client.RecoveryActionFixConfiguration:
		return "Correct the settings of the model's provider, and then retry the run."
	case action == client.RecoveryActionClarify:
		return "Answer the agent with a message."
	case action == client.RecoveryActionApprove:
		return "Approve or decline the action that is held."
	default:
		return "Andon knows no way to resume this run. Read its attempts to see what happened."
	}
}

// isCleared reports whether a run stopped over an unknown outcome, and has none any more.
func isCleared(run client.Run) bool {
	return run.StopContext.RecoveryAction == client.RecoveryActionReconcile && len(run.UnresolvedDispatches) == 0
}

func certainty(run client.Run) string {
	switch known := run.StopContext.DispatchCertainty; {
	case isCleared(run):
		return "They were unknown when the run stopped. A receipt has since said what happened."
	case known == client.DispatchCertaintyNotDispatched:
		return "The step that stopped carried out no action."
	case known == client.DispatchCertaintyConfirmed:
		return "The result of every action that was started has been reported."
	default:
		return "Unknown. The run may have changed something that Andon has no record of."
	}
}
