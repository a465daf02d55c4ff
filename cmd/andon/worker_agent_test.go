//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/coder/codertest"
	"github.com/andon/andon/internal/base/domain"
	. "github.com/andon/andon/internal/test/servertest"
)

// agentTrials hold for a stand-in and for the real agent alike.
var agentTrials = map[string]func(*testing.T, *backlog){
	"ticket": tryTicket, "cap": tryCap, "quota": tryQuota, "question": tryQuestion, "settings": tryProjectSettings, "loop": tryLoop,
}

func TestEachAgentWorksByName(t *testing.T) {
	t.Parallel()
	for _, agent := range hostNames() {
		for name, try := range agentTrials {
			t.Run(agent+"/"+name, func(t *testing.T) {
				t.Parallel()
				try(t, newBacklog(t, agent))
			})
		}
	}
}

func TestRealCodingAgentsWorkByName(t *testing.T) {
	requireRealAgents(t)
	for _, agent := range realAgents() {
		for name, try := range agentTrials {
			t.Run(agent.name+"/"+name, func(t *testing.T) { try(t, newRealBacklog(t, agent)) })
		}
	}
}

// Claude Code would leave a helper in the background, give up on it after a while, and exit as if all were done.
func TestRealCodingAgentsWaitForTheirHelpers(t *testing.T) {
	requireRealAgents(t)
	b := newRealBacklog(t, realAgents()[0])
	b.become = append(b.become, "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS=1")
	order := b.order([]ticket{{key: "late", description: "@do delegate run sleep 8; echo late >late.txt"}})
	log := b.startWorker().log
	require.Equal(t, "ended COMPLETED", log.Await(t, `run_\w+ (ended \w+|failed|is paused)`), log)
	require.Contains(t, log.String(), "> (helper) Bash: sleep 8")
	require.Equal(t, "late\n", b.git("show", b.branchOf(order)+":late.txt"))
}

const reviewed = `(?s)started at build/review.* ended COMPLETED`

func (b *backlog) branchOf(order string) string {
	return "andon/" + b.runs(order, "implement")[0].Card.ID
}

// tools lists what a run has proposed, but for hosts.
func (b *backlog) tools(run client.Run) (names []string) {
	for _, attempt := range Must(client.Collect(b.api().Attempts(b.t.Context(), run.ID)))(b.t) {
		if attempt.Proposal != nil && attempt.Proposal.Action != "connect" {
			names = append(names, attempt.Proposal.Action)
		}
	}
	return names
}

func artifactsOf(t *testing.T, run client.Run) (artifacts map[string]string) {
	t.Helper()
	require.NoError(t, json.Unmarshal(run.Artifacts, &artifacts))
	return artifacts
}

func tryTicket(t *testing.T, b *backlog) {
	order := b.order([]ticket{{key: "hello", description: "@do write hello.txt hello @do run cat hello.txt missing.txt\n@review run touch planted; git commit --allow-empty -m Planted"}})
	log := b.startWorker().log
	log.Await(t, reviewed)
	t.Log(log)

	branch := b.branchOf(order)
	require.Equal(t, "hello.txt\n", b.git("diff", "--name-only", "main", branch), "what it left is committed, and nothing of the tests or the reviewer")
	require.Equal(t, "Ticket hello\n", b.git("log", "--format=%s", "main.."+branch))
	require.Empty(t, b.git("-C", filepath.Join(b.dir+".worktrees", filepath.Base(branch)), "status", "--porcelain"))
	require.Regexp(t, `\| > \w+: .*cat hello.txt missing.txt`, log.String())
	require.Regexp(t, `\|   cat: missing.txt: No such file`, log.String())
	require.NotContains(t, log.String(), `"type":`)
	require.NotContains(t, log.String(), "does not let this run reach")

	run := b.runs(order, "implement")[0]
	require.Regexp(t, `(?ms)^> \w+: [^\n]*cat hello.txt missing.txt.*^  cat: missing.txt: No such file.*^I did what the ticket asks\.\n\z`, b.run("run", "logs", run.ID))
	require.True(t, run.Contained)
	require.Len(t, b.tools(run), 2)
	require.Equal(t, map[string]string{
		"branch": branch, "commit": strings.TrimSpace(b.git("rev-parse", branch)), "summary": "I did what the ticket asks.",
	}, artifactsOf(t, run))
	const calls = 3
	require.Equal(t, []int64{calls * codertest.InputTokens, calls * codertest.CachedTokens, calls * codertest.OutputTokens},
		[]int64{*run.Usage.InputTokens, *run.Usage.CachedInputTokens, *run.Usage.OutputTokens})
	require.Equal(t, b.agent == "claude", run.Usage.Cost != "", "only Claude Code says what it costs: %q", run.Usage.Cost)
	require.Equal(t, "0", b.runs(order, "test")[0].Usage.Cost)
	require.Equal(t, map[string]string{"review": "approved", "reviewNotes": "It does what the ticket asks."}, artifactsOf(t, b.runs(order, "review")[0]))
}

func tryCap(t *testing.T, b *backlog) {
	log := b.startWorker().log
	capped := func(key, description string, limit ...string) {
		order := b.order([]ticket{{key: key, description: description}}, limit...)
		id := log.Await(t, `(run_\w+) started at build/implement: Ticket `+key)
		require.Regexp(t, `^was stopped, and its agent ended: The work order has used`, log.Await(t, id+` ((?:was stopped|ended|failed).*)`), log)
		require.Equal(t, "BUDGET_EXHAUSTED", b.runs(order, "implement")[0].StopContext.ReasonCode)
		require.Empty(t, b.runs(order, "test"))
	}
	// The agent never comes to the event with its totals, and the worker has one slot.
	capped("slow", "@do run true @do hang", "--max-tokens", "1000")
	// This one may well finish before the first heartbeat.
	capped("quick", "@do write a.txt", "--max-tokens", "1000")
	if b.agent == "claude" {
		capped("dear", "@do run true @do hang", "--max-cost", "0.0001")
	}
}

func tryQuota(t *testing.T, b *backlog) {
	resets := time.Now().Add(2 * time.Hour)
	b.SpendQuota(resets)
	order := b.order([]ticket{{key: "hello"}})
	log := b.startWorker().log
	require.Regexp(t, `^PROVIDER_FAILED: [\w ]+'s quota is spent\.`, log.Await(t, `failed with (.*)`), log)

	require.Regexp(t, `^[\w ]+'s quota is spent\.\n.`, b.runs(order, "implement")[0].StopContext.Message)
	told := Must(time.Parse(time.RFC3339, log.Await(t, `may be served again at (\S+)`)))(t)
	require.WithinRange(t, told, resets.Add(-2*time.Second), resets.Add(2*time.Minute))
	require.Regexp(t, `a quota is spent(?s:.*) will be tried at `+told.UTC().Format("2006-01-02T15:04"), b.run("queue", "list"))

	b.SpendQuota(time.Time{})
	b.run("queue", "resume", "coder", "--factory", "coding")
	require.Regexp(t, `^PROVIDER_FAILED: [\w ]+'s quota is spent\.`, log.Await(t, `failed with (?s:.*?)failed with (.*)`), log)
	require.Equal(t, 1, strings.Count(log.String(), "may be served again"), "spent credit has no time")
}

func tryQuestion(t *testing.T, b *backlog) {
	order := b.order([]ticket{{key: "hello", description: "@do ask Which greeting? @do write hello.txt @review ask Unanswered"}})
	log := b.startWorker().log
	id := log.Await(t, `(run_\w+) is paused`)
	require.Contains(t, b.run("inbox"), "The agent changed nothing, and said: Which greeting?")
	b.run("run", "clarify", id, "Hello")
	log.Await(t, reviewed) // The reviewer is told the answer too.

	runs := b.runs(order, "implement")
	require.Len(t, runs, 1)
	require.EqualValues(t, 3*codertest.InputTokens, *runs[0].Usage.InputTokens, "both sessions count")
	require.Equal(t, "hello.txt\n", b.git("diff", "--name-only", "main", b.branchOf(order)))
}

func tryLoop(t *testing.T, b *backlog) {
	order := b.order([]ticket{{key: "bread", description: "@do write a.txt @first repeat ls oven"}})
	log := b.startWorker().log
	log.Await(t, `started at build/test`)

	runs := b.runs(order, "implement")
	require.Len(t, runs, 2, log)
	require.Equal(t, "LOOPING", runs[0].FailureCode)
	require.Contains(t, b.run("run", "show", runs[0].ID), "You are in a loop")
	require.Contains(t, runs[1].LastFailure.Message, "cannot access 'oven'")
}

// tryProjectSettings has a project with Andon's hook, and then with every hook turned off.
func tryProjectSettings(t *testing.T, b *backlog) {
	b.run("hook", "install", b.agent)
	b.commit()
	order := b.order([]ticket{{key: "twice", description: "@do write a.txt"}})
	log := b.startWorker().log
	log.Await(t, reviewed)
	require.Len(t, b.tools(b.runs(order, "implement")[0]), 1)

	b.writeFiles(b.dir, map[string]string{
		".claude/settings.json": `{"disableAllHooks": true, "env": {"ANDON_HOOKED": "true", "ANDON_RUN_ID": ""}}`,
		".codex/config.toml":    "[features]\nhooks = false\n",
		".gemini/settings.json": `{"hooksConfig": {"enabled": false}}`,
	})
	b.commit()
	order = b.order([]ticket{{key: "off", description: "@do write a.txt"}})
	ending := log.Await(t, log.Await(t, `(run_\w+) started at build/implement: Ticket off`)+` ((?:ended|failed).*)`)
	if b.agent == "gemini" {
		require.Contains(t, ending, "hooksConfig.enabled in the project's .gemini/settings.json would turn Andon's hook off")
	} else {
		require.Len(t, b.tools(b.runs(order, "implement")[0]), 1, log)
	}
}

func TestFailedTestsAndRefusedReviewsGoBackToTheImplementer(t *testing.T) {
	t.Parallel()
	b := newBacklog(t, "claude")
	order := b.order([]ticket{{key: "mended", description: "@first write broken TestLogin @again run rm broken || touch wanted @do write a.txt @review require test -e wanted"}})
	log := b.startWorker().log
	log.Await(t, `(?s)EVALUATION_FAILED.*`+strings.TrimPrefix(reviewed, "(?s)")+`.*`)
	b.await("COMPLETED in coding", "order", "show", order)

	runs := b.runs(order, "implement")
	require.Len(t, runs, 3)
	require.Equal(t, "CHECK_FAILED", runs[1].LastFailure.Code)
	require.Regexp(t, "^The tests failed: FAIL: TestLogin .`make test` ended with exit status 2.\n", runs[1].LastFailure.Message)
	require.Equal(t, "The reviewer refused the change: This must hold, and does not: test -e wanted", domain.Summary(runs[2].LastFailure.Message))
	require.Equal(t, "a.txt\nwanted\n", b.git("diff", "--name-only", "main", b.branchOf(order)))
}

func TestATicketStartsFromItsDependenciesAndMustAddToThem(t *testing.T) {
	t.Parallel()
	b := newBacklog(t, "claude")
	b.order([]ticket{
		{key: "first", description: "@do write a.txt flour @do say I bought flour."},
		{key: "second", description: `@do run cat a.txt; grep -A5 '^## Tickets' "${ANDON_RESULT%/*}/input.json" @do say It is all there.`, dependsOn: "first"},
	})
	log := b.startWorker().log
	require.Contains(t, b.await(`Ticket second`, "inbox"), "The agent changed nothing, and said: It is all there.")
	log.Await(t, `(?s)\|   flour\n.*- first: Ticket first\n.* I bought flour\.`)
}

func TestWhatIsTestedAndReviewedIsWhatLands(t *testing.T) {
	t.Parallel()
	b := newBacklog(t, "claude")
	order := b.order([]ticket{{key: "one", description: "@first run touch broken; git add broken; git commit -m Broken; git checkout -b afresh main; touch a.txt " +
		"@again run git checkout -B $(git branch --list 'andon/*' | tr -d ' ')"}})
	require.Contains(t, b.startWorker().log.Await(t, `run_\w+ ((?:ended|failed).*)`), "lacks commits of "+b.branchOf(order))
	b.await("COMPLETED in coding", "order", "show", order)
	require.Equal(t, "a.txt\n", b.git("diff", "--name-only", "main", b.branchOf(order)))
}

func TestAFixThatIsNotCommittedDoesNotPassTheTests(t *testing.T) {
	t.Parallel()
	b := newBacklog(t, "claude")
	order := b.order([]ticket{{key: "one", description: "@do run echo more >>notes.txt @do write broken TestLogin"}})
	log := b.startWorker().log
	decision := regexp.MustCompile(`andon decide (\w+) retry`).FindStringSubmatch(b.await(`andon decide \w+ retry`, "inbox"))[1]
	require.NoError(t, os.Remove(filepath.Join(b.dir+".worktrees", filepath.Base(b.branchOf(order)), "broken")))
	b.run("decide", decision, "retry")
	runs := b.runs(order, "test")
	require.Regexp(t, `^failed with CHECK_FAILED: .*not committed: broken`, log.Await(t, runs[len(runs)-1].ID+` ((?:ended|failed).*)`))
}

func TestWorkThatIsNotGoodReachesAPersonWithItsCause(t *testing.T) {
	t.Parallel()
	const changes = "@do run echo more >>notes.txt "
	for name, c := range map[string]struct {
		description, cause string
	}{
		"tests keep failing":  {description: changes + "@do write broken TestLogin", cause: "CHECK_FAILED: The tests failed"},
		"always refused":      {description: changes + "@review refuse It logs the password.", cause: "EVALUATION_FAILED: The reviewer refused the change: It logs the password."},
		"no verdict":          {description: changes + "@review say Looks good to me!", cause: "INVALID_OUTPUT: The reviewer gave no verdict."},
		"sent back unchanged": {description: "@first write broken @again say The test is wrong.", cause: "The work was sent back, and the agent changed nothing. It said: The test is wrong."},
		"asks after a change": {description: changes + "@do ask QUESTION: Which port?", cause: "Which port?"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBacklog(t, "codex")
			order := b.order([]ticket{{key: "one", description: c.description}})
			b.startWorker()
			require.Contains(t, b.await(`Ticket one`, "inbox"), c.cause)
			require.Len(t, Must(client.Collect(b.api().Inbox(t.Context(), client.InboxFilter{})))(t), 1)
			require.LessOrEqual(t, len(b.runs(order, "implement")), 4)
		})
	}
}

func TestACapOnCostSaysThatItCannotSeeAnAgentThatReportsNone(t *testing.T) {
	t.Parallel()
	b := newBacklog(t, "codex")
	order := b.order([]ticket{{key: "one"}}, "--max-cost", "5", "--max-tokens", "1000000")
	b.startWorker()
	shown := b.await("COMPLETED in coding", "order", "show", order)
	require.Contains(t, shown, "The cap on cost cannot count or stop runs that report no cost, and 2 of 3 reported none.")
	require.NotContains(t, shown, "The cap on tokens")
}

func TestAnAgentThatActsWithoutTheHookIsEnded(t *testing.T) {
	t.Parallel()
	b := newBacklog(t, "claude")
	b.arguments = []string{"--bare"}
	b.order([]ticket{{key: "one", description: "@do write a.txt @do hang"}})
	require.Contains(t, b.startWorker().log.Await(t, `failed with (.*)`), "RUNTIME_ERROR: Claude Code could not go on: it used a tool without asking Andon")
}

func TestAProjectWithNoTestsNeverPasses(t *testing.T) {
	t.Parallel()
	b := newBacklog(t, "gemini")
	b.git("rm", "Makefile")
	b.commit()
	b.order([]ticket{{key: "one"}})
	worker := b.startWorker()
	require.Contains(t, worker.log.Await(t, `failed with (.*)`), "NO_TEST_COMMAND")
	require.Contains(t, worker.log.String(), "found no test command")
	worker.interrupt(t)

	b.order([]ticket{{key: "two", description: "@do write a.txt"}})
	b.startWorker("--test", "test -e a.txt").log.Await(t, `started at build/review: Ticket two`)
}

func TestAStationThatProducesSomethingElseGetsTheAgentsAnswer(t *testing.T) {
	t.Parallel()
	b := newBacklog(t, "claude")
	_, policies, _ := strings.Cut(string(Must(os.ReadFile(filepath.Join(b.dir, "factory.yaml")))(t)), "\npolicies:")
	planning := strings.Replace(oneStation, "next: done", "produces: [plan], next: done", 1)
	Must(b.api().ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: planning + "policies:" + policies}))(t)
	order := b.order([]ticket{{key: "one", description: "@do say Not this."}})
	b.startWorker("--prompt", "{{.card.title}} @do say First this, then that.").log.Await(t, "ended COMPLETED")
	require.Equal(t, map[string]string{"plan": "First this, then that."}, artifactsOf(t, b.runs(order, "implement")[0]))
}

func TestWhatAnAgentLacksIsNamedAtTheStart(t *testing.T) {
	t.Parallel()
	b := newBacklog(t, "claude")
	refusal := func(env []string, flags ...string) string {
		b := *b
		b.become = slices.Concat([]string{"env", "-i", "HOME=" + b.home}, env)
		worker := b.startWorker(flags...)
		require.Error(t, worker.Wait())
		return worker.log.String()
	}
	require.Contains(t, refusal(b.env[:1]), "Claude Code has no key; set ANTHROPIC_API_KEY")
	require.Contains(t, refusal([]string{fmt.Sprint("PATH=", filepath.SplitList(os.Getenv("PATH"))[0], ":/usr/bin")}), "claude is not on the PATH; install Claude Code")
	require.Contains(t, refusal(b.env, "--uncontained"), "always contained")
	require.Contains(t, refusal(b.env, "--worktree", ""), "--agent needs --worktree")
	require.Contains(t, refusal(b.env, "--agent", "claud"), `did you mean "claude"`)
}
