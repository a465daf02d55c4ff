package robustness

import "github.com/stretchr/testify/require"

// restore treats the database as a backup that has just been loaded: any state can be one. Its agents carry on, unaware, until an owner resumes it.
func (w *world) restore() bool {
	if !w.chance(0.2) {
		return false // A restore ends every approval and grant, so most seeds do without.
	}
	require.NoError(w.t, w.insist("declare a restore", func(string) error { return w.Restore.Declare(w.owner) }))
	require.NotNil(w.t, w.Restore.HeldSince())
	for range w.IntN(8) {
		pick(w.dice, w.claim, w.work, w.work, w.confirm, w.rush, w.doJobs, w.sweep, w.wait)()
	}
	require.NoError(w.t, w.insist("resume after a restore", func(string) error {
		// The command looks first too. It may find that an earlier try got through.
		if err := w.Restore.Watch(w.owner); err != nil || w.Restore.HeldSince() == nil {
			return err
		}
		review, err := w.Restore.Review(w.owner)
		if err != nil {
			return err
		}
		return w.Restore.Resume(w.owner, review)
	}))
	require.Nil(w.t, w.Restore.HeldSince())
	return true
}

func (w *world) requireInService(what string) {
	require.Nil(w.t, w.Restore.HeldSince(), "a restored database gave %s", what)
}
