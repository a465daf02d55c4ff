package work_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// coding defines a factory whose one station has these further keys, and leases that outlast a test.
func coding(keys string) string {
	return line("code: {queue: coder, lease: 9d, timeout: 9d, next: done, " + keys + "}")
}

// noRetries sends a card to a person at its first failure.
var noRetries = coding("startWithin: 9d")

// eachSoundWorld is EachWorld, with every invariant checked at the end.
func eachSoundWorld(t *testing.T, definition string, test func(t *testing.T, w *World)) {
	t.Helper()
	EachWorld(t, definition, func(t *testing.T, w *World) {
		test(t, w)
		requireSound(t, w)
	})
}

func placeMany(w *World, n int) string {
	items, _ := many(n)
	return w.Place(items...)
}

func failWith(t *testing.T, w *World, run *Held, report client.RunFailInput) {
	t.Helper()
	report.RunID = run.ID
	Must(run.As.FailRun(t.Context(), report))(t)
	w.RunJobs()
}

func hitQuota(t *testing.T, w *World, run *Held, resetsAt time.Time) {
	t.Helper()
	failWith(t, w, run, client.RunFailInput{Code: "PROVIDER_FAILED", Message: "Usage limit reached.", RetryAfter: resetsAt})
}

// failAlike claims and fails n runs, one after another.
func failAlike(w *World, n int) {
	for range n {
		w.Claim("coder").Fail("RUNTIME_ERROR")
	}
}

// drain gives each run that the coder's queue has to work, until it has none, and counts them.
func drain(w *World, work func(*Held)) (starts int) {
	for run := w.Poll("coder"); run != nil; run = w.Poll("coder") {
		starts++
		work(run)
	}
	return starts
}

func succeed(run *Held) { run.Complete("") }

func crash(run *Held) { run.Fail("RUNTIME_ERROR") }

// holdOn returns a queue's hold, or nil.
func holdOn(t *testing.T, w *World, queue string) *client.Hold {
	t.Helper()
	queues := Must(w.Queues(t.Context(), w.Factory))(t)
	return queues[slices.IndexFunc(queues, func(q client.Queue) bool { return q.Name == queue })].Hold
}

// requireHeld requires that the coder's queue has a hold, written "KIND CARDS", and that nothing else asks for anyone.
func requireHeld(t *testing.T, w *World, want string) *client.Hold {
	t.Helper()
	hold := holdOn(t, w, "coder")
	require.NotNil(t, hold, "the cards are %q", w.Board())
	require.Equal(t, want, fmt.Sprint(hold.Kind, " ", hold.Cards))
	require.Equal(t, []string{"HELD_QUEUE"}, w.Waiting())
	require.Empty(t, w.OpenDecisions())
	return hold
}

// requireFinishes requires that an order completes once its runs succeed, and leaves nothing for a person.
func requireFinishes(t *testing.T, w *World, orderID string) {
	t.Helper()
	drain(w, succeed)
	require.Equal(t, client.WorkOrderStatusCompleted, w.Order(orderID).Status, "the cards are %q", w.Board())
	require.Empty(t, w.Waiting())
	require.NotContains(t, w.Findings(), "QUEUE_HELD open")
}

func TestASpentQuotaHoldsItsQueueUntilItResets(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		id, resetsAt := placeMany(w, 20), w.Now().Add(3*time.Hour)
		for _, run := range claimEach(w, 5) {
			hitQuota(t, w, run, resetsAt)
		}
		hold := requireHeld(t, w, "QUOTA 20")
		require.Equal(t, "The queue coder is held, since a quota is spent: 20 cards wait. PROVIDER_FAILED: Usage limit reached. "+
			"One card will be tried at 2030-01-07T12:00:00Z.", hold.Summary)
		require.Equal(t, hold.Summary, Must(client.Collect(w.Inbox(t.Context(), client.InboxFilter{})))(t)[0].Summary)
		require.Contains(t, w.CardAt("w/code").StatusReason, "Its queue coder is held, since a quota is spent.")

		w.Advance(3*time.Hour - time.Second)
		w.Scan()
		require.Nil(t, w.Poll("coder"))
		require.Equal(t, []string{"QUEUE_HELD open"}, w.Findings())

		w.Advance(time.Second)
		requireFinishes(t, w, id)
		require.Empty(t, w.Ladder())
		require.Equal(t, []string{"QUEUE_HELD resolved"}, w.Findings())
	})
}

func TestThreePiecesThatFailAlikeHoldTheirQueueAndNoOther(t *testing.T) {
	eachSoundWorld(t, line(plain, "write: {queue: writer, next: done}"), func(t *testing.T, w *World) {
		id := placeMany(w, 6)
		for i := range 3 {
			require.Nil(t, holdOn(t, w, "coder"))
			require.Len(t, w.OpenDecisions(), i)
			run := w.Claim("coder")
			message := fmt.Sprintf("%s: cannot reach the registry from /work/%d (request id r%dx)", run.Task, i, i)
			failWith(t, w, run, client.RunFailInput{Code: "RUNTIME_ERROR", Message: message})
		}
		requireHeld(t, w, "FAILURES 6")
		require.Nil(t, w.Poll("coder"))

		w.Place("text w/write", "late w/code")
		w.Claim("writer").Complete("")
		require.Nil(t, w.Poll("coder"))
		w.Advance(0)
		requireHeld(t, w, "FAILURES 7")

		w.Advance(time.Minute)
		requireFinishes(t, w, id)
	})
}

func TestFailuresThatShowNoOneCauseClimbTheLadder(t *testing.T) {
	t.Parallel()
	each := func(code string) func(*testing.T, *World) {
		return func(_ *testing.T, w *World) {
			for range 3 {
				w.Claim("coder").Fail(code)
			}
		}
	}
	for name, threeFail := range map[string]func(*testing.T, *World){
		"failed checks":  each("CHECK_FAILED"),
		"failed reviews": each("EVALUATION_FAILED"),
		"loops":          each("LOOPING"),
		"a success between": func(_ *testing.T, w *World) {
			failAlike(w, 2)
			w.Advance(time.Second)
			w.Claim("coder").Complete("")
			w.Advance(time.Second)
			failAlike(w, 1)
		},
		"different words": func(t *testing.T, w *World) {
			for _, message := range []string{"no such table", "the disk is full", "index out of range"} {
				failWith(t, w, w.Claim("coder"), client.RunFailInput{Code: "RUNTIME_ERROR", Message: message})
			}
		},
		"days apart": func(_ *testing.T, w *World) {
			failAlike(w, 2)
			w.Advance(25 * time.Hour)
			failAlike(w, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
				placeMany(w, 6)
				threeFail(t, w)
				require.Equal(t, []string{"DECISION", "DECISION", "DECISION"}, w.Waiting())
				require.NotNil(t, w.Poll("coder"))
			})
		})
	}
}

func TestOneCardHoldsNoQueueHoweverOftenItFails(t *testing.T) {
	eachSoundWorld(t, coding("retries: 5, backoff: 0s"), func(t *testing.T, w *World) {
		w.Place("a w/code")
		require.Equal(t, 6, drain(w, crash))
		requireStuck(t, w, "RUNTIME_ERROR RETRIES")
		require.Empty(t, w.Findings())
	})
}

func TestAQueueWithNoWorkerIsHeldUntilOneAsks(t *testing.T) {
	t.Parallel()
	for name, lost := range map[string]int{"none came": 0, "it had two runs": 2, "it had ten runs": 10} {
		t.Run(name, func(t *testing.T) {
			eachSoundWorld(t, line(plain), func(t *testing.T, w *World) {
				id := placeMany(w, 30)
				claimEach(w, lost)
				for range 30 {
					w.Advance(time.Minute)
				}
				requireHeld(t, w, "NO_WORKER 30")
				require.Equal(t, []string{"QUEUE_HELD open"}, w.Findings())

				w.Claim("coder").Complete("")
				requireFinishes(t, w, id)
			})
		})
	}
}

func TestRacingFailuresBeginOneHold(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		placeMany(w, 12)
		runs, replicas := claimEach(w, 10), w.Replicas()
		require.Equal(t, map[string]int{"": 10}, Race(10, func(i int) string {
			report := client.RunFailInput{RunID: runs[i].ID, Code: "RUNTIME_ERROR", Message: "The registry is down."}
			return Code(replicas[i%2].WithToken(runs[i].Credential).FailRun(t.Context(), report))
		}))
		w.Advance(0)
		requireHeld(t, w, "FAILURES 12")
		require.Equal(t, []string{"QUEUE_HELD open"}, w.Findings())
	})
}

func TestAPersonResumesAQueueSooner(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		id, resetsAt := placeMany(w, 5), w.Now().Add(time.Hour)
		first, straggler := w.Claim("coder"), w.Claim("coder")
		hitQuota(t, w, first, resetsAt)
		require.Nil(t, Must(w.ResumeQueue(t.Context(), "shop", "coder"))(t).Hold)
		require.Equal(t, "CONFLICT", Code(w.ResumeQueue(t.Context(), "shop", "coder")))
		require.Equal(t, "NOT_FOUND", Code(w.ResumeQueue(t.Context(), "shop", "codr")))
		require.Equal(t, "NOT_FOUND", Code(w.ResumeQueue(t.Context(), "nowhere", "coder")))

		hitQuota(t, w, straggler, resetsAt)
		require.Empty(t, w.Waiting(), "a run from before the hold ended says nothing new")

		hitQuota(t, w, w.Claim("coder"), resetsAt)
		requireHeld(t, w, "QUOTA 5")
		Must(w.ResumeQueue(t.Context(), "shop", "coder"))(t)
		requireFinishes(t, w, id)
	})
}

func TestAHoldEndsWhenItsCardsHaveGone(t *testing.T) {
	t.Parallel()
	for kind, begin := range map[string]func(*testing.T, *World){
		"QUOTA":     func(t *testing.T, w *World) { hitQuota(t, w, w.Claim("coder"), w.Now().Add(time.Hour)) },
		"FAILURES":  func(_ *testing.T, w *World) { failAlike(w, 3) },
		"NO_WORKER": func(_ *testing.T, w *World) { w.Advance(10 * time.Minute) },
	} {
		t.Run(kind, func(t *testing.T) {
			eachSoundWorld(t, line(plain), func(t *testing.T, w *World) {
				id := placeMany(w, 4)
				begin(t, w)
				requireHeld(t, w, kind+" 4")
				Must(w.CancelWorkOrder(t.Context(), id))(t)
				w.Advance(time.Hour)
				w.Advance(0)
				require.Empty(t, w.Waiting())
			})
		})
	}
}

func TestAHoldOutlivesARestartAndAPause(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		id := placeMany(w, 4)
		failAlike(w, 3)
		Must(w.PauseWorkOrder(t.Context(), id))(t)
		w.Server.Stop()
		w.Server, w.Client = w.Replica()
		w.Advance(time.Hour)
		require.Nil(t, w.Poll("coder"))

		Must(w.ResumeWorkOrder(t.Context(), id))(t)
		w.Advance(0)
		requireHeld(t, w, "FAILURES 4")
		require.Len(t, claimAtOnce(t, w, 4, client.RunClaimInput{Queue: "coder"}), 1)
	})
}

func TestAFallbackGetsItsGoWhileTheQueueIsHeld(t *testing.T) {
	eachSoundWorld(t, coding("startWithin: 9d, fallback: senior"), func(t *testing.T, w *World) {
		id := placeMany(w, 5)
		hitQuota(t, w, w.Claim("coder"), w.Now().Add(time.Hour))
		w.Claim("senior").Complete("")
		w.Claim("senior").Complete("")
		require.Equal(t, 2, strings.Count(strings.Join(w.Board(), "\n"), "DONE"))

		w.Advance(time.Hour)
		require.Equal(t, 3, drain(w, succeed), "those that the fallback has not taken come back")
		requireFinishes(t, w, id)
	})
}

func TestCardsWaitForTheirOwnQueueWhenTheirFallbackIsHeldToo(t *testing.T) {
	eachSoundWorld(t, coding("fallback: senior"), func(t *testing.T, w *World) {
		id := placeMany(w, 5)
		hitQuota(t, w, w.Claim("coder"), w.Now().Add(time.Hour))
		for range 6 {
			w.Advance(10 * time.Minute)
			require.Empty(t, w.OpenDecisions())
		}
		require.Equal(t, 5, drain(w, succeed))
		w.Advance(0)
		w.Advance(0)
		requireFinishes(t, w, id)
	})
}

func TestCardsThatHangWhileOthersSucceedHoldNoQueue(t *testing.T) {
	t.Parallel()
	for code, limits := range map[string]string{"TIMEOUT": "timeout: 30m", "SILENT": "timeout: 9d, silence: 30m"} {
		t.Run(code, func(t *testing.T) {
			eachSoundWorld(t, line("code: {queue: coder, lease: 9d, next: done, "+limits+"}"), func(t *testing.T, w *World) {
				placeMany(w, 4)
				running := claimEach(w, 4)
				w.Advance(time.Minute)
				succeed(running[3])
				w.Advance(29 * time.Minute)
				require.Equal(t, "FAILED "+code, outcome(t, w, running[0].ID))
				require.Equal(t, []string{"DECISION", "DECISION", "DECISION"}, w.Waiting())
			})
		})
	}
}

func TestFailuresAtOneStationHoldItsQueuesOtherStationsOnlyOnceTheyFailAlike(t *testing.T) {
	eachSoundWorld(t, line(plain, "docs: {queue: coder, next: done}"), func(t *testing.T, w *World) {
		placeMany(w, 3)
		failAlike(w, 3)
		w.Place("x w/docs", "y w/docs", "z w/docs")
		requireHeld(t, w, "FAILURES 3")

		succeed(w.Claim("coder"))
		requireHeld(t, w, "FAILURES 3")
		require.Equal(t, 1, drain(w, crash))
		requireHeld(t, w, "FAILURES 5")
	})
}

func TestAMergeConflictGoesStraightToAPerson(t *testing.T) {
	eachSoundWorld(t, coding("retries: 2"), func(t *testing.T, w *World) {
		placeMany(w, 3)
		require.Equal(t, 3, drain(w, func(run *Held) { run.Fail("MERGE_CONFLICT") }))
		require.Equal(t, []string{"PERSON PENDING", "PERSON PENDING", "PERSON PENDING"}, w.Ladder())
	})
}
