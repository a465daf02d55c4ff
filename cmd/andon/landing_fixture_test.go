//go:build linux

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// workshop is a backlog whose items are shell scripts, which a plain sh runs under --worktree.
type workshop struct {
	*backlog
	// id is the latest order's.
	id string
}

// job is an item. Its script may call "put FILE TEXT" to commit a file, and has its dependencies as JSON in $needs.
type job struct{ key, script, needs string }

const (
	workshopFactory = `{format: 1, name: shop, workflows: {build: {intakes: [do], stations: {do: {queue: sh, next: done}}}}}`
	workshopPrompt  = `put() { echo "$2" >"$1"; git add -f "$1"; git commit -qm "$1"; }
needs='{{.dependencies}}'
{{.card.input.script}}`
)

func newWorkshop(t *testing.T) *workshop {
	t.Parallel()
	w := &workshop{backlog: &backlog{user: newUser(t)}}
	w.dir = filepath.Join(Must(filepath.EvalSymlinks(w.dir))(t), "project")
	w.writeFiles(w.home, map[string]string{"factory.yaml": workshopFactory, ".gitconfig": "[user]\nname = Pat\nemail = pat@example.com\n"})
	w.writeFiles(w.dir, map[string]string{"README": "start\n", ".gitignore": "*.log\n"})
	w.git("init", "--initial-branch", "main")
	w.commit()
	w.start("serve", "--listen", "127.0.0.1:0").log.Await(t, listening)
	w.run("apply", filepath.Join(w.home, "factory.yaml"))
	w.start("worker", "--factory", "shop", "--queue", "sh", "--worktree", ".", "--uncontained", "--concurrency", "4", "--prompt", workshopPrompt, "--", "sh", "-e")
	return w
}

func (w *workshop) place(jobs ...job) {
	var items []map[string]any
	for _, j := range jobs {
		items = append(items, map[string]any{
			"key": j.key, "title": "Job " + j.key, "intake": "build/do", "input": map[string]string{"script": j.script}, "dependsOn": strings.Fields(j.needs),
		})
	}
	order := Must(json.Marshal(map[string]any{"factory": "shop", "goal": "Do the jobs", "items": items}))(w.t)
	w.writeFiles(w.home, map[string]string{"order.json": string(order)})
	w.id = regexp.MustCompile(`\border_\w+`).FindString(w.run("order", filepath.Join(w.home, "order.json")))
}

func (w *workshop) finish(jobs ...job) {
	w.place(jobs...)
	w.awaitOrder(`COMPLETED`)
}

func (w *workshop) awaitOrder(pattern string) { w.await(pattern, "order", "show", w.id) }

func (w *workshop) item(key string) client.ItemChange {
	for _, item := range Must(client.Collect(w.api().WorkOrderChanges(w.t.Context(), w.id)))(w.t) {
		if item.Key == key {
			return item
		}
	}
	require.FailNow(w.t, "no such item", key)
	return client.ItemChange{}
}

func (w *workshop) branch(key string) string { return "andon/" + w.item(key).Card.ID }
func (w *workshop) worktree(key string) string {
	return filepath.Join(w.dir+".worktrees", w.item(key).Card.ID)
}
func (w *workshop) read(name string) string {
	return string(Must(os.ReadFile(filepath.Join(w.dir, name)))(w.t))
}

// merges lists the subjects of main's own merge commits, the first first.
func (w *workshop) merges() string {
	return w.git("log", "--first-parent", "--merges", "--reverse", "--format=%s", "main")
}

// shell runs a script as the person, in their checkout.
func (w *workshop) shell(script string) {
	w.t.Helper()
	p := w.startProgram("sh", "-ec", script)
	require.NoError(w.t, p.Wait(), p.log)
}

// suggested returns the first command in a text that starts with these words.
func (w *workshop) suggested(text, words string) string {
	w.t.Helper()
	match := regexp.MustCompile(`(?m)(?:^|\s)(` + words + `[^#\n]*)`).FindStringSubmatch(text)
	require.NotNil(w.t, match, "no %s in:\n%s", words, text)
	return match[1]
}
