package work_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestProbesBackOffAndTakeTurnsUntilOneSucceeds(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		id, tried := placeMany(w, 8), map[string]bool{}
		failAlike(w, 3)
		for failed, delay := range []time.Duration{time.Minute, 4 * time.Minute, 16 * time.Minute, time.Hour, time.Hour} {
			hold := requireHeld(t, w, "FAILURES 8")
			require.Equal(t, failed, hold.FailedProbes)
			w.Advance(delay - time.Second)
			require.Nil(t, w.Poll("coder"))
			w.Advance(time.Second)
			probe := w.Claim("coder")
			tried[probe.Task] = true
			crash(probe)
		}
		require.Len(t, tried, 5)

		w.Advance(time.Hour)
		w.Claim("coder").Complete("")
		require.Len(t, claimAtOnce(t, w, 10, client.RunClaimInput{Queue: "coder"}), 7)
		require.Equal(t, 1, w.Order(id).Progress.Met)
		require.Equal(t, []string{"QUEUE_HELD resolved"}, w.Findings())
	})
}

func TestRacingSweepsAndClaimsLetOneProbeThrough(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		placeMany(w, 8)
		failAlike(w, 3)
		replicas := w.Replicas()
		won := Race(16, func(i int) string {
			w.Advance(time.Minute)
			lease, err := replicas[i%2].ClaimRun(t.Context(), client.RunClaimInput{Factory: "shop", Queue: "coder"})
			if lease.Run == nil {
				return Code(lease, err)
			}
			return "claimed"
		})
		require.Equal(t, map[string]int{"claimed": 1, "": 15}, won)
	})
}

func TestAProbeThatMeetsTheQuotaWaitsForItsNewResetTime(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		id := placeMany(w, 4)
		for range 3 {
			hitQuota(t, w, w.Claim("coder"), w.Now().Add(5*time.Hour))
			require.Equal(t, w.Now().Add(5*time.Hour), *requireHeld(t, w, "QUOTA 4").NextTryAt)
			w.Advance(5 * time.Hour)
		}
		requireFinishes(t, w, id)
	})
}

func TestAProbeThatGetsAsFarAsItsChecksOrAQuestionEndsTheHold(t *testing.T) {
	t.Parallel()
	for entry, reach := range map[string]func(*Held){
		"DECISION":   func(probe *Held) { probe.Fail("CHECK_FAILED") },
		"PAUSED_RUN": func(probe *Held) { probe.Ask("Which branch?") },
	} {
		t.Run(entry, func(t *testing.T) {
			eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
				placeMany(w, 5)
				failAlike(w, 3)
				w.Advance(time.Minute)
				reach(w.Claim("coder"))
				w.Advance(0)
				require.Equal(t, []string{entry}, w.Waiting())
				require.Equal(t, 4, drain(w, succeed))
			})
		})
	}
}

func TestAProbeThatFailsInItsOwnWayClimbsAndAnotherIsTried(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		placeMany(w, 5)
		failAlike(w, 3)
		w.Advance(time.Minute)
		failWith(t, w, w.Claim("coder"), client.RunFailInput{Code: "RUNTIME_ERROR", Message: "The ticket is empty."})
		require.Equal(t, 4, drain(w, succeed))
		require.Equal(t, []string{"DECISION"}, w.Waiting())
	})
}

func TestAWorkerThatLeavesDuringAHoldIsPartOfIt(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*World){"before the probe": func(*World) {}, "with the probe": func(w *World) { w.Claim("coder") }} {
		t.Run(name, func(t *testing.T) {
			eachSoundWorld(t, line(plain), func(t *testing.T, w *World) {
				id := placeMany(w, 5)
				hitQuota(t, w, w.Claim("coder"), w.Now().Add(time.Hour))
				w.Advance(time.Hour)
				leave(w)
				for range 5 {
					w.Advance(10 * time.Minute)
				}
				requireHeld(t, w, "NO_WORKER 5")
				requireFinishes(t, w, id)
			})
		})
	}
}

func TestNoHoldHidesABadCardForGood(t *testing.T) {
	t.Parallel()
	quota := func(t *testing.T, w *World, run *Held) { hitQuota(t, w, run, w.Now().Add(time.Hour)) }
	alike := func(_ *testing.T, _ *World, run *Held) { crash(run) }
	for name, test := range map[string]struct {
		bad, good int
		fail      func(*testing.T, *World, *Held)
	}{
		"one blames a quota":            {1, 0, quota},
		"one among good blames a quota": {1, 5, quota},
		"three blame a quota":           {3, 5, quota},
		"three fail alike":              {3, 0, alike},
		"three among good fail alike":   {3, 5, alike},
	} {
		t.Run(name, func(t *testing.T) {
			eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
				items, keys := many(test.bad + test.good)
				id := w.Place(items...)
				for range 12 {
					drain(w, func(run *Held) {
						if slices.Contains(keys[:test.bad], run.Task) {
							test.fail(t, w, run)
						} else {
							succeed(run)
						}
					})
					w.Advance(time.Hour)
				}
				require.Len(t, w.OpenDecisions(), test.bad)
				require.NotContains(t, w.Waiting(), "HELD_QUEUE")
				require.Equal(t, test.good, w.Order(id).Progress.Met)
			})
		})
	}
}

// failTogether has a worker with ten slots fill them, and fail every run.
func failTogether(w *World, fail func(*Held)) {
	var running []*Held
	for len(running) < 10 {
		run := w.Poll("coder")
		if run == nil {
			break
		}
		running = append(running, run)
	}
	for _, run := range running {
		fail(run)
	}
}

func TestProbesBackOffFromAResetTimeThatKeepsProvingWrong(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		id, starts := placeMany(w, 20), 0
		for range 8 * 12 {
			starts += drain(w, func(run *Held) { hitQuota(t, w, run, w.Now().Add(time.Minute)) })
			requireHeld(t, w, "QUOTA 20")
			w.Advance(5 * time.Minute)
		}
		require.LessOrEqual(t, starts, 12)
		w.Advance(time.Hour)
		requireFinishes(t, w, id)
	})
}

func TestAQueueIsHeldAgainHoweverOftenAPersonResumesItTooSoon(t *testing.T) {
	eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
		id := placeMany(w, 10)
		for range 6 {
			failTogether(w, crash)
			requireHeld(t, w, "FAILURES 10")
			Must(w.ResumeQueue(t.Context(), "shop", "coder"))(t)
		}
		requireFinishes(t, w, id)
	})
}

func TestAnOutageThatComesAndGoesSendsNoCardToTheLadder(t *testing.T) {
	t.Parallel()
	for kind, fail := range map[string]func(*testing.T, *World, *Held){
		"QUOTA":    func(t *testing.T, w *World, run *Held) { hitQuota(t, w, run, w.Now().Add(time.Minute)) },
		"FAILURES": func(_ *testing.T, _ *World, run *Held) { crash(run) },
	} {
		t.Run(kind, func(t *testing.T) {
			eachSoundWorld(t, noRetries, func(t *testing.T, w *World) {
				id := placeMany(w, 20)
				for left := 20; left > 10; left-- {
					failTogether(w, func(run *Held) { fail(t, w, run) })
					requireHeld(t, w, fmt.Sprint(kind, " ", left))
					w.Advance(time.Minute)
					w.Claim("coder").Complete("")
					w.Advance(time.Second)
				}
				requireFinishes(t, w, id)
			})
		})
	}
}
