package allowance_test

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/allowance"
)

const (
	mebibyte       = 1 << 20
	operationBytes = 8 * mebibyte
	operationTime  = 10 * time.Second
)

type callerKey struct{}

// as takes "TOKEN" or "TOKEN/CREDENTIAL".
func as(ctx context.Context, name string) context.Context {
	token, credential, _ := strings.Cut(name, "/")
	return context.WithValue(ctx, callerKey{}, allowance.Caller{Token: token, Credential: credential})
}

func inBubble(t *testing.T, test func(t *testing.T, a *allowance.Allowance)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		test(t, allowance.New(allowance.Config{
			BodyBytes: mebibyte, OperationBytes: operationBytes, OperationTime: operationTime,
			Identify: func(ctx context.Context) allowance.Caller { return ctx.Value(callerKey{}).(allowance.Caller) },
		}))
	})
}

// answer runs an operation whose answer is not sent until ctx ends.
func answer(ctx context.Context, a *allowance.Allowance, lane allowance.Lane, bytes int) error {
	_, meter := a.Begin(ctx, lane)
	err := meter.Take(bytes)
	meter.Finish(ctx, bytes)
	return err
}

// flood starts a hundred operations, and returns how many have been answered once all the others wait.
func flood(ctx context.Context, a *allowance.Allowance, bytes int, name func(i int) string) int {
	var answered atomic.Int64
	for i := range 100 {
		go func() {
			if answer(as(ctx, name(i)), a, allowance.Queries, bytes) == nil {
				answered.Add(1)
			}
		}()
	}
	synctest.Wait()
	return int(answered.Load())
}

func TestAnOperationEndsAtItsBytesOrItsTime(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, a *allowance.Allowance) {
		ctx, meter := a.Begin(as(t.Context(), "ada"), allowance.Queries)
		require.NoError(t, meter.Take(operationBytes))
		require.ErrorContains(t, meter.Take(1), "limits.operationBytes")
		require.Error(t, ctx.Err())
		meter.Finish(ctx, 0)

		ctx, meter = a.Begin(as(t.Context(), "ada"), allowance.Queries)
		defer func() { meter.Finish(ctx, 0) }()
		require.NoError(t, allowance.Enlarge(ctx))
		meter.Pause()
		time.Sleep(time.Hour)
		began := time.Now()
		_, err := allowance.Read(ctx, func(ctx context.Context) (int, error) {
			<-ctx.Done()
			return 0, ctx.Err()
		})
		require.True(t, fault.Is(err, fault.LimitExceeded))
		require.ErrorContains(t, err, "limits.operationSeconds")
		require.Equal(t, operationTime, time.Since(began), "its pause does not count")
	})
}

func TestAnEventOrAnAnswerThatRunsOutOfTimeMayBeAskedForAgain(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, a *allowance.Allowance) {
		for name, begin := range map[string]func(context.Context) (context.Context, *allowance.Meter){
			"an event":  a.BeginEvent,
			"an answer": func(ctx context.Context) (context.Context, *allowance.Meter) { return a.Begin(ctx, allowance.Answers) },
		} {
			ctx, meter := begin(as(t.Context(), "ada"))
			_, err := allowance.Read(ctx, func(ctx context.Context) (int, error) {
				<-ctx.Done()
				return 0, ctx.Err()
			})
			meter.Finish(ctx, 0)
			require.True(t, fault.Is(err, fault.Unavailable), "%s: %v", name, err)
		}
	})
}

func TestNoCallerTakesAllThatIsShared(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, other string
		bytes, held int
		flooder     func(i int) string
	}{
		{"a token's large answers", "grace", operationBytes, 1, func(int) string { return "ada" }},
		{"a token's small answers", "grace", mebibyte, 12, func(int) string { return "ada" }},
		{"one run's", "ada/other", operationBytes, 1, func(int) string { return "ada/run" }},
		{"all of a token's runs'", "grace", operationBytes, 2, func(i int) string { return "ada/" + strconv.Itoa(i) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			inBubble(t, func(t *testing.T, a *allowance.Allowance) {
				began := time.Now()
				require.Equal(t, c.held, flood(t.Context(), a, c.bytes, c.flooder))
				require.NoError(t, answer(as(t.Context(), c.other), a, allowance.Queries, operationBytes))
				require.Zero(t, time.Since(began))
			})
		})
	}
}

func TestAllReadersTogetherAreBoundedAndHoldUpNoAnswerToAChange(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, a *allowance.Allowance) {
		flooding, leave := context.WithCancel(t.Context())
		require.Equal(t, 4, flood(flooding, a, operationBytes, strconv.Itoa))

		began, late := time.Now(), as(t.Context(), "late")
		require.NoError(t, answer(late, a, allowance.Answers, operationBytes))
		require.Zero(t, time.Since(began))
		require.True(t, fault.Is(answer(late, a, allowance.Queries, operationBytes), fault.RateLimited))
		require.Equal(t, 30*time.Second, time.Since(began))

		leave()
		synctest.Wait()
		require.Equal(t, 4, flood(t.Context(), a, operationBytes, func(i int) string { return "next" + strconv.Itoa(i) }), "all was given back")
	})
}

func TestAFewRunsThatReadNoAnswersHoldUpNoneOfTheirTokensOthers(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, a *allowance.Allowance) {
		for i := range 200 {
			go answer(as(t.Context(), "ada/"+strconv.Itoa(i%5)), a, allowance.Answers, operationBytes) //nolint:errcheck // They end with the test.
		}
		synctest.Wait()
		began := time.Now()
		require.NoError(t, answer(as(t.Context(), "ada"), a, allowance.Answers, mebibyte))
		require.NoError(t, answer(as(t.Context(), "ada/other"), a, allowance.Answers, mebibyte))
		require.Zero(t, time.Since(began))
	})
}

func TestAReadThatOutgrowsItsRoomLetsGoAndBeginsAgain(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, a *allowance.Allowance) {
		sending, sent := context.WithCancel(as(t.Context(), "ada"))
		require.NoError(t, answer(sending, a, allowance.Queries, operationBytes))

		var (
			tries   atomic.Int64
			reading sync.WaitGroup
		)
		ctx, meter := a.Begin(as(t.Context(), "ada"), allowance.Queries)
		reading.Go(func() {
			defer func() { meter.Finish(ctx, 0) }()
			_, err := allowance.Read(ctx, func(ctx context.Context) (int64, error) {
				return tries.Add(1), allowance.Reading(ctx).Load(operationBytes)
			})
			assert.NoError(t, err, "the first try is not counted against it")
		})
		synctest.Wait()
		require.EqualValues(t, 1, tries.Load())
		sent()
		reading.Wait()
		require.EqualValues(t, 2, tries.Load())
	})
}

func TestBatchesCountOnlyWhatIsKept(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, a *allowance.Allowance) {
		ctx, meter := a.Begin(as(t.Context(), "ada"), allowance.Queries)
		defer func() { meter.Finish(ctx, 0) }()
		batches, err := allowance.Read(ctx, func(ctx context.Context) (batches int, err error) {
			for next := allowance.InBatches(ctx); err == nil && next(batches*mebibyte/8); batches++ {
				err = meter.Load(operationBytes / 2)
			}
			return batches, err
		})
		require.NoError(t, err)
		require.Equal(t, 16, batches, "it stops once it keeps a quarter of its limit")
	})
}

func TestLargeRequestsWaitForTheirCallersRoomAndSmallOnesNever(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, a *allowance.Allowance) {
		for name, send := range map[string]func(ctx context.Context, bytes int) error{
			"a body": func(ctx context.Context, bytes int) error {
				_, err := a.ReadBody(ctx, strings.NewReader(strings.Repeat("x", bytes)), -1)
				return err
			},
			"parsing": func(ctx context.Context, bytes int) error {
				_, err := a.Parse(ctx, bytes, func() {})
				return err
			},
			"a subscription": a.Subscribe,
		} {
			ada, taken := as(t.Context(), "ada"), 0
			for ; send(ada, mebibyte) == nil; taken++ {
				require.Less(t, taken, 24, name)
			}
			require.NoError(t, send(ada, 1000), name)
			require.NoError(t, send(as(t.Context(), "grace"), mebibyte), name)
		}
	})
}

func TestARunsChangesQueueBehindItsOwn(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, a *allowance.Allowance) {
		begin := func(name string) error {
			_, err := allowance.Change(as(allowance.With(t.Context(), a), name))
			return err
		}
		require.NoError(t, begin("ada/run"))
		require.NoError(t, begin("ada/run"))
		require.True(t, fault.Is(begin("ada/run"), fault.RateLimited))
		require.NoError(t, begin("ada/other"))
		for range 100 {
			require.NoError(t, begin("ada"), "a token claims for many workers at once")
		}
	})
}
