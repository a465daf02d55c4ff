package store

import (
	"iter"
	"slices"
)

// gathering is the state of [Store.Together].
type gathering struct {
	members []*member
	// pause stops the request that is running.
	pause func(struct{}) bool
}

// Together runs requests in turns, each until it calls [Store.UpdateBatched], and then commits those changes as one
// batch, until all have returned. As with ManualJobs, this leaves nothing to chance. Nobody else may use the store meanwhile.
func (s *Store) Together(requests ...func()) {
	type request struct {
		resume func() (struct{}, bool)
		pause  func(struct{}) bool
	}
	g, waiting := &gathering{}, make([]*request, len(requests))
	s.gathering = g
	defer func() { s.gathering = nil }()
	for i, do := range requests {
		r := &request{}
		var stop func()
		r.resume, stop = iter.Pull(func(pause func(struct{}) bool) {
			r.pause, g.pause = pause, pause
			do()
		})
		defer stop()
		waiting[i] = r
	}
	for len(waiting) > 0 {
		waiting = slices.DeleteFunc(waiting, func(r *request) bool {
			g.pause = r.pause
			_, more := r.resume()
			return !more
		})
		if len(g.members) > 0 {
			s.commitBatch(g.members)
		}
		g.members = nil
	}
}

func (g *gathering) join(m *member) {
	g.members = append(g.members, m)
	g.pause(struct{}{})
}
