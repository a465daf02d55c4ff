package shell

import (
	"slices"
	"strings"
)

var (
	// scriptRunners start one of the project's own scripts or tasks, which their arguments name.
	scriptRunners = []string{
		"*/*|sh|bash|python|node|ruby|perl|php|tsx|ts-node|bun|pnpm|yarn|make|just|cmake|ninja|tox|nox|java",
		"npx tsx|ts-node|turbo", "go|cargo|npm|dotnet|coverage|swift run", "deno task",
	}
	// notScripts look like those, but install packages or run tests, whose names say what is tested.
	notScripts = []string{
		"pnpm|yarn|bun|*/bin/pip* install|test", "node --test", "python|./manage.py test", "python *manage.py test",
		"python test_*.py|*/test_*.py|*_test.py|*runtests.py", "*/runtests.py",
	}

	alarmingName = pattern(`(?i)^\S*(deploy|publish|release|push|upload|send|install|migrate|seed|reset|delete|destroy|purge|prune|flush|wipe|teardown|` +
		`backfill|rollback|restart|shutdown|terminate|\b(ship|apply|alter|pause|drop|down|nuke|prod|production)(\b|_))[^/\s]*$`)
	alarmingCode = pattern(`(?i)` + strings.Join([]string{
		`\b(rmtree|rmSync|unlink|os\.remove|rm\W+-r|rm_rf)`,
		`\b((git|npm|cargo|docker)\W+(push|publish)|smtplib)`,
		`\b((drop|truncate|alter) (table|database|schema)|delete from|insert into|update \S+ set|deleteMany|updateMany)`,
		`(requests|httpx|axios)\.(post|put|patch|delete)|method\W+(post|put|patch|delete)`,
		`\bdotenv|['"/]\.env\b`,
	}, "|"))
	// databaseURL matches the address of a database, and gives its host.
	databaseURL = pattern(`\b(?:postgres(?:ql)?|mysql|mongodb|rediss?)(?:\+\w+)?://(?:[^\s/@]*@)?([\w.-]+)`)
)

// isAlarming reports whether a script says, by its name or its text, that it publishes, deletes,
// reads secrets or reaches a database on another machine.
func (s Step) isAlarming() bool {
	isRemote := func(found []string) bool { return !loopbackURL().MatchString(found[1]) }
	if alarmingCode().MatchString(s.Code) || slices.ContainsFunc(databaseURL().FindAllStringSubmatch(s.Code, -1), isRemote) {
		return true
	}
	return slices.ContainsFunc(scriptRunners, s.Is) && !slices.ContainsFunc(notScripts, s.Is) &&
		slices.ContainsFunc(append([]string{s.Name}, s.Args...), func(word string) bool {
			return word != "--release" && alarmingName().MatchString(word)
		})
}
