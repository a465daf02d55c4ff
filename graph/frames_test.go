package graph

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/andon/andon/internal/storage/feed"
)

// slowRenderer takes a second over each response, and counts them.
type slowRenderer struct {
	response graphql.Response
	renders  atomic.Int64
}

func rendering(data string) *slowRenderer {
	return &slowRenderer{response: graphql.Response{Data: json.RawMessage(data)}}
}

func (r *slowRenderer) render(context.Context) *graphql.Response {
	r.renders.Add(1)
	time.Sleep(time.Second)
	return &r.response
}

func TestACrowdRendersAnEventOnceAndALaggardAgain(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var (
			shared    frames
			crowd     sync.WaitGroup
			responses [100]*graphql.Response
		)
		r := rendering(`{}`)
		for i := range responses {
			crowd.Go(func() { responses[i] = shared.share(t.Context(), feedPlace{}, r.render) })
		}
		crowd.Wait()
		for _, response := range responses {
			require.Same(t, response, shared.share(t.Context(), feedPlace{}, r.render))
		}
		require.EqualValues(t, 1, r.renders.Load())

		time.Sleep(2 * frameLifetime)
		require.Equal(t, responses[0], shared.share(t.Context(), feedPlace{}, r.render))
		require.EqualValues(t, 2, r.renders.Load())
	})
}

func TestAFrameOutlivesTheSubscriberThatBeganIt(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var shared frames
		r := rendering(`{}`)
		leaving, leave := context.WithCancel(t.Context())
		go shared.share(leaving, feedPlace{}, r.render)
		synctest.Wait()
		leave()
		require.Empty(t, shared.share(t.Context(), feedPlace{}, r.render).Errors)
		require.EqualValues(t, 1, r.renders.Load())
	})
}

func TestThoseWhoWaitForAFrameThatIsNeverMadeAreToldSo(t *testing.T) {
	t.Parallel()
	for name, render := range map[string]graphql.ResponseHandler{
		"panics":       func(context.Context) *graphql.Response { time.Sleep(time.Second); panic("broken") },
		"is cut short": func(ctx context.Context) *graphql.Response { <-ctx.Done(); return &rendering(`{}`).response },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				var shared frames
				go func() {
					defer func() { _ = recover() }()
					shared.share(t.Context(), feedPlace{}, render)
				}()
				synctest.Wait()
				r := rendering(`{}`)
				require.Equal(t, eventFailed(), shared.share(t.Context(), feedPlace{}, r.render))
				require.Empty(t, shared.share(t.Context(), feedPlace{}, r.render).Errors)
			})
		})
	}
}

func TestFramesWithErrorsOrBeyondTheRoomAreNotKept(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var shared frames
		faulty, large := rendering(`{}`), rendering(`"`+strings.Repeat("x", maxKeptBytes/2)+`"`)
		faulty.response.Errors = gqlerror.List{{Message: "a field failed"}}
		for cursor, r := range []*slowRenderer{large, large, faulty} {
			shared.share(t.Context(), feedPlace{cursor: feed.Cursor(cursor)}, r.render)
		}
		require.Len(t, shared.byPlace, 1)
		require.Contains(t, shared.byPlace, feedPlace{cursor: 0})
	})
}
