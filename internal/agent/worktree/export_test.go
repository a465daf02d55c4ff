package worktree

// Abandon lets go of the worktree as a worker does that is killed.
func (t *Worktree) Abandon() { _ = t.presence.Close() }
