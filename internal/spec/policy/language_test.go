package policy_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/expression"
	"github.com/andon/andon/internal/spec/policy"
)

// withRules makes a policy from rules such as "allow: true", in which SCRIPT is the parsed command.
func withRules(t testing.TB, rules ...string) *policy.Policy {
	t.Helper()
	source := "actions: {a: }\nrules:\n"
	for _, rule := range rules {
		verdict, condition, _ := strings.Cut(strings.ReplaceAll(rule, "SCRIPT", "shell(arguments.command)"), ": ")
		source += "  - " + verdict + ": " + strconv.Quote(condition) + "\n"
	}
	return valid(t, source)
}

func judgeCommand(t *testing.T, p *policy.Policy, command string) policy.Ruling {
	t.Helper()
	arguments, err := json.Marshal(map[string]string{"command": command})
	require.NoError(t, err)
	return p.Judge(propose(t, "a", string(arguments)), policy.Situation{Workspace: "/repo"})
}

const (
	allowHarmless = `allow: SCRIPT.commands.all(c, c.name in ["ls", "echo"])`
	denyRemoval   = `deny: SCRIPT.commands.exists(c, c.name == "rm")`
	askUnknown    = `ask: !SCRIPT.known`
)

func TestWhatRulesSee(t *testing.T) {
	t.Parallel()
	in := policy.Situation{
		Observation: json.RawMessage(`{"url":"HTTPS://Bank.example:443/a/../pay?x","data":{"total":5}}`),
		Card:        &expression.Card{Title: "t", Input: json.RawMessage(`{"limit":9.5}`), Workflow: "w", Station: "s"},
		Workspace:   "/repo",
	}
	for _, condition := range []string{
		`action == "a" && arguments.n == 7 && arguments.n == 7.0 && workspace == "/repo"`,
		`card.title + card.workflow + card.station == "tws" && arguments.n < card.input.limit`,
		`observation.data.total == 5 && !has(observation.text) && observation.?text.orValue("none") == "none"`,
		`url(observation.url).origin == "https://bank.example" && url(observation.url).path == "/pay"`,
		`url(observation.url).host == "bank.example" && url(observation.url).scheme == "https"`,
		`path("a/b").within(workspace) && !path("/repository").within(workspace)`,
		`path(".git/config").from(workspace).within("/repo/.git") && !path("a").from(workspace).within("/repo/.git")`,
		`path("a/../b").from(workspace) == path("/repo/b") && path("a") != path("b")`,
		`shell("a b c").commands[0].args == ["b", "c"] && shell("a").commands[0].args == [] && shell("a *").globs == ["*"]`,
		`shell("a <in >out").redirects.filter(r, r.writes).map(r, r.target) == ["out"]`,
		`effect == "write" && paths == ["."] && shell("cd a && cat b").paths == ["a", "a/.", "a/b"]`,
		`shell("git -C a status").commands[0].is(["ls", "git diff|status"]) && !shell("git push").commands[0].is(["git status"])`,
		`shell("sh -c ls").commands.map(c, c.wraps) == [true, false] && !path(".git/a").within(workspace, [".git"])`,
		`shell("A=1 a").assignments.map(v, v.name + v.value) == ["A1"]`,
	} {
		ruling := withRules(t, "allow: "+condition).Judge(propose(t, "a", `{"n":7}`), in)
		require.Equal(t, policy.Allow, ruling.Verdict, "%s: %s", condition, ruling.Reason)
	}
}

func TestWhatIsAbsentOrMistypedCannotBeEvaluated(t *testing.T) {
	t.Parallel()
	proposal := propose(t, "a", `{"n":7}`)
	for _, condition := range []string{
		`card.title != "x"`, `observation.url != "x"`, `url("about:blank").origin != "x"`,
		`!arguments.is(["a"])`, `!shell("a").commands[0].is(arguments.n)`, `!path("a").within("/", [arguments.n])`,
		`shell(arguments.n).known`, `!path(arguments.n).within("/a")`, `!path("a").within(arguments.n)`, `url(arguments.n).host != "x"`,
	} {
		ruling := withRules(t, "allow: "+condition).Judge(proposal, policy.Situation{})
		require.Equal(t, policy.Deny, ruling.Verdict, condition)
		require.Contains(t, ruling.Reason, "cannot be evaluated", condition)
	}
	guarded := withRules(t, "allow: !has(card.title) && !has(observation.url)")
	require.Equal(t, policy.Allow, guarded.Judge(proposal, policy.Situation{}).Verdict)
}

func TestAnAllowedCommandJoinedToADeniedOneIsDenied(t *testing.T) {
	t.Parallel()
	p := withRules(t, allowHarmless, askUnknown, denyRemoval)
	require.Equal(t, policy.Allow, judgeCommand(t, p, "ls && echo 'rm x'").Verdict)
	for _, command := range []string{
		"ls && rm x", "ls || rm x", "ls; rm x", "ls\nrm x", "ls & rm x", "ls | rm x", "ls; (rm x)", "ls; { 'r'm x; }",
		"ls $(rm x)", "ls `rm x`", `echo "$(rm x)"`, "ls <(rm x)", "ls > $(rm x)", "A=$(rm x) ls", "ls ${a:-$(rm x)}",
		"ls <<END\n$(rm x)\nEND", "ls() { rm x; }; ls", "ls $a; rm $b", "ls; rm x\nif",
	} {
		ruling := judgeCommand(t, p, command)
		require.Equal(t, policy.Deny, ruling.Verdict, command)
		require.Contains(t, ruling.Reason, "rule 3 (deny", command)
	}
}

func TestNoRuleAllowsWhatCannotBeKnown(t *testing.T) {
	t.Parallel()
	for _, rules := range [][]string{
		{allowHarmless},
		{`allow: SCRIPT.commands.exists(c, c.name == "ls")`},
		{`allow: !SCRIPT.commands.exists(c, c.name == "rm")`},
		{`allow: !SCRIPT.known`},
		{`allow: SCRIPT.known || true`},
		{`allow: [arguments.command].map(text, shell(text)).size() == 1`},
		{`allow: true`, denyRemoval},
		{denyRemoval, `allow: true`},
	} {
		alone, asking := withRules(t, rules...), withRules(t, append(rules, askUnknown)...)
		for _, command := range []string{"ls; $CMD x", "ls $a", "ls $(echo)", "ls; /bin/r? x", "ls; {l,}s x", "ls ~", "ls 'x", "'"} {
			ruling := judgeCommand(t, alone, command)
			require.Equal(t, policy.Deny, ruling.Verdict, "%s under %s", command, rules)
			require.Contains(t, ruling.Reason, "cannot be known from its text")
			require.Equal(t, policy.Ask, judgeCommand(t, asking, command).Verdict, "%s under %s", command, rules)
		}
	}
}

func TestOnlyARuleThatRestsOnTheWallAllowsWhatCannotBeKnown(t *testing.T) {
	t.Parallel()
	proposal := propose(t, "a", `{"command": "$CMD x"}`)
	for rule, want := range map[string]policy.Verdict{
		`allow: contained`:                          policy.Allow,
		`allow: contained && action == "a"`:         policy.Allow,
		`allow: contained && SCRIPT.globs == []`:    policy.Allow,
		`allow: contained || SCRIPT.known`:          policy.Allow,
		`allow: true`:                               policy.Deny,
		`allow: contained || action == "a"`:         policy.Deny,
		`allow: contained || arguments.gone == "a"`: policy.Deny,
		`allow: !contained`:                         policy.Deny,
	} {
		p := withRules(t, denyRemoval, rule)
		require.Equal(t, want, p.Judge(proposal, policy.Situation{Contained: true}).Verdict, rule)
		require.Equal(t, policy.Deny, p.Judge(proposal, policy.Situation{}).Verdict, rule)
	}
	removal := propose(t, "a", `{"command": "rm $a"}`)
	require.Equal(t, policy.Deny, withRules(t, denyRemoval, "allow: contained").Judge(removal, policy.Situation{Contained: true}).Verdict)
}

func TestRulesSeeWhatAToolsCallComesTo(t *testing.T) {
	t.Parallel()
	in := policy.Situation{Workspace: "/repo", Observation: json.RawMessage(`{"data": {"cwd": "/repo", "links": {"/repo/out": "/etc"}}}`)}
	for command, cases := range map[string]map[string]policy.Verdict{
		`f=a; git restore $f; cat b > c`: {
			`call.known && call.hazards == ["discards"] && call.commands[0].is(["git restore a"])`:                         policy.Allow,
			`"./b" in call.reads && !("./b" in call.changes) && "./c" in call.changes && call.assignments[0].value == "a"`: policy.Allow,
			`paths.size() > 0`: policy.Deny, // The word-for-word reading knows no variable.
		},
		`cat $f`:    {`call.commands.size() == 1`: policy.Deny},
		`cat out/a`: {`"/etc/a" in call.paths`: policy.Allow, `paths.all(p, path(p).within(workspace))`: policy.Allow},
	} {
		for condition, want := range cases {
			p := valid(t, "actions: {Bash: }\nrules: [allow: "+strconv.Quote(condition)+"]")
			ruling := p.Judge(propose(t, "Bash", `{"command":`+strconv.Quote(command)+"}"), in)
			require.Equal(t, want, ruling.Verdict, "%s: %s", condition, ruling.Reason)
		}
	}
}

func TestAStatementWithNoProgramIsNotAllowedVacuously(t *testing.T) {
	t.Parallel()
	p := withRules(t, allowHarmless)
	for _, command := range []string{"> file", "ls; > file", "PATH=.; ls", "[[ -f x ]] > file"} {
		require.Equal(t, policy.Deny, judgeCommand(t, p, command).Verdict, command)
	}
}

func TestACommandTooDeepToReadIsDenied(t *testing.T) {
	t.Parallel()
	deep := strings.Repeat("( ", 100_000)
	require.Contains(t, judgeCommand(t, withRules(t, askUnknown), deep).Reason, "cannot be evaluated: the command is nested")
	require.Equal(t, policy.Deny, judgeCommand(t, withRules(t, "allow: SCRIPT.known || true"), deep).Verdict)
}

func TestHelpersCountTowardTheCostLimit(t *testing.T) {
	t.Parallel()
	for _, call := range []string{
		"SCRIPT.known", `path(arguments.command).within("/")`, `path(arguments.command).from("/") != path("")`,
		`!arguments.command.matches("^(rm|mv) ")`,
	} {
		p := withRules(t, "allow: '"+strings.Repeat("x", 50)+"'.split('').all(x, "+call+")")
		require.Equal(t, policy.Allow, judgeCommand(t, p, "ls").Verdict, call)
		require.Contains(t, judgeCommand(t, p, strings.Repeat("a", 200_000)).Reason, "too much work", call)
	}
}

func BenchmarkJudgeCommand(b *testing.B) {
	p := withRules(b, allowHarmless, askUnknown, denyRemoval)
	proposal := propose(b, "a", `{"command":"ls -la src && echo 'done' > out.txt"}`)
	require.Equal(b, policy.Allow, p.Judge(proposal, policy.Situation{}).Verdict)
	b.ReportAllocs()
	for b.Loop() {
		p.Judge(proposal, policy.Situation{})
	}
}

func TestTheManualsExample(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../../docs/policies.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(manual), "### What cannot be known")
	_, example, _ := strings.Cut(section, "```yaml\n")
	rules, table, _ := strings.Cut(example, "```")
	table, _, _ = strings.Cut(table, "\n#")
	p := valid(t, "actions: {Bash: }\n"+rules)

	rows := regexp.MustCompile("`(.+)` \\| (\\w+)").FindAllStringSubmatch(table, -1)
	require.NotEmpty(t, rows)
	for _, row := range rows {
		proposal := propose(t, "Bash", `{"command":`+strconv.Quote(row[1])+"}")
		require.Equal(t, policy.Verdict(row[2]), p.Judge(proposal, policy.Situation{Workspace: "/repo"}).Verdict, row[1])
	}
}
