package loop_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/loop"
)

// run plays the gate's part. Its watch goes through JSON at each call, as a stored one does.
type run struct {
	t     *testing.T
	watch loop.Watch
	limit int
	now   time.Time
	calls int
	// verdicts has a "." for each call that passed, a "W" for a warning and an "S" for a stop.
	verdicts string
}

func newRun(t *testing.T) *run {
	t.Helper()
	return &run{t: t, limit: 3, now: time.Date(2030, 1, 7, 9, 0, 0, 0, time.UTC)}
}

func bash(command, turn string) loop.Call {
	arguments, _ := json.Marshal(map[string]string{"command": command})
	return loop.NewCall("Bash", arguments, "/srv/app", turn)
}

// begin returns the call's ID, or "" if it was not let through.
func (r *run) begin(call loop.Call) string {
	stored, err := json.Marshal(r.watch)
	require.NoError(r.t, err)
	require.Less(r.t, len(stored), 12<<10)
	r.watch = loop.Watch{}
	require.NoError(r.t, json.Unmarshal(stored, &r.watch))

	r.now, r.calls = r.now.Add(5*time.Second), r.calls+1
	verdict := r.watch.Judge(call, r.limit, r.now)
	r.verdicts += string(".WS"[verdict])
	if verdict != loop.Pass {
		r.watch.Warned = true
		return ""
	}
	r.watch.Begin(fmt.Sprint(r.calls), call, r.now)
	return fmt.Sprint(r.calls)
}

// do takes "COMMAND", "COMMAND ! ERROR" or "COMMAND = OUTPUT".
func (r *run) do(step, turn string) {
	command, failure, failed := strings.Cut(step, " ! ")
	command, output, _ := strings.Cut(command, " = ")
	r.watch.End(r.begin(bash(command, turn)), loop.Result{Failed: failed, Failure: failure, Data: []byte(output)}, r.now)
}

// repeat does the steps round after round, with "#" standing for the round, until the run is stopped.
func (r *run) repeat(rounds int, steps ...string) string {
	for round := range rounds {
		for _, step := range steps {
			if r.do(strings.ReplaceAll(step, "#", fmt.Sprint(round)), ""); strings.HasSuffix(r.verdicts, "S") {
				return r.verdicts
			}
		}
	}
	return r.verdicts
}

func TestALoopIsWarnedOfOnceAndThenStopped(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct {
		steps []string
		want  string
	}{
		"one call":                {[]string{"make ! no rule"}, "...W...S"},
		"two calls":               {[]string{"make ! no rule", "go vet ! bad"}, ".......W......S"},
		"three calls":             {[]string{"a ! 1", "b ! 2", "c ! 3"}, "...........W.........S"},
		"a look in between":       {[]string{"make ! no rule", "cat Makefile = all:"}, "........W.......S"},
		"the same edit again":     {[]string{"edit a", "make ! no rule"}, ".........W.......S"},
		"an edit and its undoing": {[]string{"edit a", "make ! no rule", "undo a", "make ! no rule"}, "...........W.......S"},
		"each with its own error": {[]string{"edit a", "make ! one", "undo a", "make ! two"}, "...............W...........S"},
		"a word that is no wait":  {[]string{"grep sleep a.go ! no match"}, "...W...S"},
		"a service that is down":  {[]string{"make test ! connection refused"}, "...W...S"},
		"a made-up name":          {[]string{"make -o /tmp/tmp.Xy12a# ! no rule"}, "...W...S"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.Equal(t, row.want, newRun(t).repeat(50, row.steps...))
		})
	}
}

func TestWorkAndWaitingAreNoLoop(t *testing.T) {
	t.Parallel()
	for name, steps := range map[string][]string{
		"tests after each real edit":   {"edit #", "go test ! FAIL"},
		"an edit in the same command":  {"sed -i s/5s/#s/ a.go && go test ! FAIL"},
		"a new script each time":       {"python /tmp/try#.py ! KeyError"},
		"an error that moves on":       {"make ! # files left"},
		"a step that gets further":     {"./fix-next = fixed #", "make ! no rule"},
		"a call that works at times":   {"fetch ! reset", "fetch ! reset", "fetch"},
		"a success again and again":    {"git status = clean"},
		"a sleep before":               {"sleep 5 && test -e done ! exit 1"},
		"a sleep between":              {"test -e done ! exit 1", "/bin/sleep 5"},
		"a sleep within":               {"timeout 60 bash -c 'until make; do sleep 1; done' ! exit 124"},
		"watching a workflow":          {"gh run watch 7 --exit-status ! failed"},
		"waiting for a pod":            {"kubectl -n web wait pod/a ! timed out"},
		"reading a background command": {"test -e done ! exit 1", "tail /tmp/claude-0/app/tasks/b1.output"},
	} {
		require.Empty(t, strings.Trim(newRun(t).repeat(200, steps...), "."), name)
	}
	for _, tool := range []string{"TaskOutput", "read_background_output", "wait_agent", "mcp__ci__waitForBuild"} {
		r := newRun(t)
		for range 20 {
			r.watch.End(r.begin(loop.NewCall(tool, []byte(`{}`), "", "")), loop.Result{Failed: true}, r.now)
		}
		require.Empty(t, strings.Trim(r.verdicts, "."), tool)
	}
}

func TestSomethingSlowToStartIsGivenFiveMinutes(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"curl -sf localhost:3000 ! exit 7", "pg_isready ! no response", "gh pr checks ! exit 8", "./export ! the job is still running"} {
		require.Equal(t, strings.Repeat(".", 60)+"...W...S", newRun(t).repeat(100, step), step)
	}
}

func TestACallAfterAMinutesRestIsPolling(t *testing.T) {
	t.Parallel()
	r := newRun(t)
	for range 20 {
		r.now = r.now.Add(time.Minute)
		r.do("make ! no rule", "")
	}
	require.Empty(t, strings.Trim(r.verdicts, "."))
}

func TestEqualCallsOfOneTurnCountOnce(t *testing.T) {
	t.Parallel()
	overlapping, inOrder, oneTurn := newRun(t), newRun(t), newRun(t)
	for turn := range 3 {
		var ids []string
		for range 6 {
			ids = append(ids, overlapping.begin(bash("make", "")))
			inOrder.do("make ! no rule", fmt.Sprint(turn))
		}
		for _, id := range ids {
			overlapping.watch.End(id, loop.Result{Failed: true}, overlapping.now)
		}
	}
	for _, r := range []*run{overlapping, inOrder} {
		r.do("make ! no rule", "next")
		require.Equal(t, strings.Repeat(".", 18)+"W", r.verdicts)
	}
	for range 16 {
		oneTurn.do("make ! no rule", "the only one")
	}
	require.Equal(t, "...........W...S", oneTurn.verdicts, "a turn that never ends hides no loop")
}

func TestProgressAfterAWarningEarnsAnotherWarning(t *testing.T) {
	t.Parallel()
	r := newRun(t)
	r.repeat(6, "make ! no rule")
	r.begin(bash("edit a", "")) // Its end is never reported.
	require.Equal(t, "...W......W...S", r.repeat(50, "make ! no rule"))
}

func TestTheEvidenceHasEachCallOfTheCycle(t *testing.T) {
	t.Parallel()
	r := newRun(t)
	r.repeat(1, "vet ! old", "ls")
	r.repeat(50, "edit a", "go test ! ok web\n\x1b[31m--- FAIL: TestAdd\x1b[0m\nFAIL")
	require.Equal(t, "Bash `go test` failed the same way 6 times: --- FAIL: TestAdd.\nIn between, Bash `edit a` was done 8 times, and did not help.",
		r.watch.Describe(bash("go test", "")))
}

func TestRemarksAndFoldersOfACall(t *testing.T) {
	t.Parallel()
	key := func(arguments, folder string) string { return loop.NewCall("tool", []byte(arguments), folder, "").Key }
	require.Equal(t, key(`{"command":"make"}`, "a"), key(`{"command":"make","description":"Try again"}`, "a"))
	require.NotEqual(t, key(`{"command":"make"}`, "a"), key(`{"command":"make"}`, "b"))
	require.NotEqual(t, key(`{"description":"One bug"}`, ""), key(`{"description":"Another"}`, ""), "here it is the work itself")
}

func eachSeed(t *testing.T, test func(r *run, random *rand.Rand, seed uint64)) {
	t.Helper()
	for seed := range uint64(60) {
		r, random := newRun(t), rand.New(rand.NewPCG(seed, 0))
		r.limit = 1 + random.IntN(5)
		test(r, random, seed)
	}
}

func anyStep(random *rand.Rand, kinds int) string {
	step := fmt.Sprintf("call%d %s", random.IntN(kinds), strings.Repeat("é", 120))
	if random.IntN(2) == 0 {
		return step
	}
	return fmt.Sprintf("%s ! error %d %s", step, random.IntN(2), strings.Repeat("x", 250))
}

func TestAnyShortCycleWithAFailureIsStoppedSoonWhateverCameBefore(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(r *run, random *rand.Rand, seed uint64) {
		for range random.IntN(30) {
			r.do(anyStep(random, 20), "")
		}
		cycle := []string{"last ! failed after #ms"}
		for i := range random.IntN(12) {
			cycle = append(cycle, fmt.Sprint("step", i, []string{"", " ! no"}[random.IntN(2)]))
		}
		random.Shuffle(len(cycle), func(i, j int) { cycle[i], cycle[j] = cycle[j], cycle[i] })
		r.verdicts = ""
		require.Regexp(t, `^\.+W\.+S$`, r.repeat(2*r.limit+5, cycle...), "seed %d", seed)
	})
}

func TestNoRunIsStoppedUnwarnedOrWithTheRuleOff(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(r *run, random *rand.Rand, seed uint64) {
		off := newRun(t)
		off.limit = 0
		for range 40 {
			step := anyStep(random, 2)
			r.do(step, "")
			off.do(step, "")
		}
		require.NotRegexp(t, `^\.*S`, r.verdicts, "seed %d", seed)
		require.Empty(t, strings.Trim(off.verdicts, "."), "seed %d", seed)
	})
}

func TestARunThatKeepsDoingSomethingNewIsNeverWarned(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(r *run, random *rand.Rand, seed uint64) {
		for edit := range 10 {
			for range random.IntN(r.limit + 1) {
				r.do(anyStep(random, 2), "")
			}
			r.do(fmt.Sprint("edit ", edit), "")
		}
		require.Empty(t, strings.Trim(r.verdicts, "."), "seed %d", seed)
	})
}
