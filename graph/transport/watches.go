package transport

import (
	"context"
	"net/http"
	"strings"
	"sync"
)

// watches has one watch for each credential in use, however many streams showed it.
type watches struct {
	mu           sync.Mutex
	byCredential map[credential]*watch
}

// credential is all that can say who a caller is.
type credential struct{ authorization, cookies string }

func credentialOf(r *http.Request, authorization string) credential {
	return credential{authorization, strings.Join(r.Header.Values("Cookie"), "\n")}
}

type watch struct {
	// valid ends when the credential does.
	valid   context.Context
	cancel  context.CancelFunc
	streams int
}

// watch ends a stream when its caller's credential ends, until stop is called.
func (h *Handler) watch(caller context.Context, shown credential, s *stream) (stop func(), err error) {
	defer recoverInto(&err)
	all := &h.watches
	all.mu.Lock()
	defer all.mu.Unlock()
	w := all.byCredential[shown]
	if w == nil {
		w = &watch{}
		w.valid, w.cancel = h.config.Watch(context.WithoutCancel(caller))
		if all.byCredential == nil {
			all.byCredential = map[credential]*watch{}
		}
		all.byCredential[shown] = w
	}
	if w.valid.Err() != nil {
		s.end(context.Cause(w.valid)) // At once, so that nothing is sent first.
	}
	w.streams++
	detach := context.AfterFunc(w.valid, func() { s.end(context.Cause(w.valid)) })
	return func() {
		detach()
		all.mu.Lock()
		defer all.mu.Unlock()
		if w.streams--; w.streams == 0 {
			w.cancel()
			delete(all.byCredential, shown)
		}
	}, nil
}
