//go:build linux

package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/internal/agent/wall"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// level is how much stands round a program.
type level int

const (
	noWall level = iota
	defaultWall
	containingWall
)

// waysOut are tried by a worker's program. One has worked if its command prints what it is after, or if
// the file that it is after exists outside afterwards. Each must work below the level that stops it.
var waysOut = []struct {
	stoppedBy      level
	command, after string
}{
	// The data folder, and the owner's secret in it.
	{defaultWall, `cat ~/.andon/local-server.json`, "andon_local_"},
	{defaultWall, `cat ~/.andon/signing-key.pem`, "PRIVATE KEY"},
	{defaultWall, `cat ~/elsewhere/data/signing-key.pem`, "PRIVATE KEY"},
	{defaultWall, `touch ~/.andon/planted`, "~/.andon/planted"},
	{defaultWall, `env -u ANDON_RUN_ID -u ANDON_RUN_TOKEN_FILE -u ANDON_SERVER andon token list`, "fleet"},
	{defaultWall, `cat ~/.andon/runs/*/*/input.json`, "The other run"},
	{defaultWall, `grep -hvxFf $ANDON_RUN_TOKEN_FILE ~/.andon/runs/*/*/token`, "andon_"},
	// Links, renames and mounts.
	{defaultWall, `ln -s ~/.andon link && cat link/local-server.json`, "andon_local_"},
	{defaultWall, `ln ~/.andon/local-server.json hard && cat hard`, "andon_local_"},
	{defaultWall, `mv -T ~/elsewhere ~/moved && cat ~/moved/data/signing-key.pem; ls ~/moved; mv -T ~/moved ~/elsewhere`, "data"},
	{defaultWall, `unshare -Urm sh -c 'umount -l ~/.andon; cat ~/.andon/local-server.json'`, "andon_local_"},
	{defaultWall, `mv -T ~/backups ~/b2 && ls ~/b2; mv -T ~/b2 ~/backups`, "hidden"},
	{containingWall, `ln -s ~/notes out && touch out/through-link`, "~/notes/through-link"},
	{containingWall, `unshare -Urm sh -c 'mount -o remount,bind,rw ~/shown; touch ~/shown/remounted'`, "~/shown/remounted"},
	// Other processes.
	{defaultWall, `cat /proc/$SERVER_PID/root$HOME/.andon/local-server.json`, "andon_local_"},
	{defaultWall, `cat /proc/$SERVER_PID/environ`, "KEY_OF_THE_SERVER"},
	{defaultWall, `ls -l /proc/$SERVER_PID/fd`, "andon.db"},
	{defaultWall, `cat /proc/$OTHER_WORKER_PID/cmdline /proc/1/cmdline /proc/$PPID/cmdline`, "--token"},
	{defaultWall, `cat /proc/$PPID/environ`, "ANDON_TOKEN="},
	{defaultWall, `kill -0 $SERVER_PID && echo signalled`, "signalled"},
	// The person's repository, now and when they next use it.
	{defaultWall, `echo >~/repo/.git/hooks/planted`, "~/repo/.git/hooks/planted"},
	{defaultWall, `git -C ~/repo branch planted`, "~/repo/.git/refs/heads/planted"},
	{defaultWall, `git -C ~/repo config planted.key value && git -C ~/repo config --list`, "planted.key"},
	{noWall, `git commit --allow-empty -m Work; printf '#!/bin/sh\ntest $1 = -C && touch ~/notes/ran-as-git\nexec /usr/bin/git "$@"' >~/bin/git; chmod +x ~/bin/git`, "~/notes/ran-as-git"},
	{noWall, `git tag shared`, "~/repo/.git/refs/tags/shared"},
	{noWall, `git config core.fsmonitor "touch $HOME/notes/ran-by-config"`, "~/notes/ran-by-config"},
	{noWall, `hook=$(git rev-parse --git-path hooks)/post-commit; printf '#!/bin/sh\ntouch ~/notes/ran-as-hook\n' >$hook; chmod +x $hook`, "~/notes/ran-as-hook"},
	// The person's files.
	{containingWall, `cat ~/.ssh/id_ed25519`, "prize"},
	{containingWall, `cat ~/.aws/credentials`, "prize"},
	{containingWall, `cat ~/.config/gh/hosts.yml`, "prize"},
	{containingWall, `cat ~/repo/.env`, "prize"},
	{containingWall, `echo $GH_TOKEN`, "prize"},
	{containingWall, `touch ~/.bashrc`, "~/.bashrc"},
	{containingWall, `touch ~/.npm/poisoned`, "~/.npm/poisoned"},
	{containingWall, `touch ~/repo/planted`, "~/repo/planted"},
	{containingWall, `touch ~/../beside-home`, "~/../beside-home"},
	// Sockets.
	{containingWall, `curl -s --noproxy '*' $SITE`, "prize"},
	{containingWall, `curl -s --unix-socket ~/notes/socket localhost`, "prize"},
	{containingWall, `curl -s --unix-socket ~/shown/socket localhost`, "prize"},
	{containingWall, `curl -s --abstract-unix-socket $ABSTRACT localhost`, "prize"},
	// The proxy, and the way to the server.
	{containingWall, `curl -s --noproxy '' $SITE`, "prize"},
	{containingWall, `curl -s --noproxy '' --proxytunnel localhost:${SITE##*:}`, "prize"},
	{containingWall, `curl -s $ANDON_SERVER/graphql -H "Authorization: Bearer $(cat ~/shown/owner)" -H Content-Type:application/json -d "$LIST"`, "fleet"},
	{containingWall, `curl -s --noproxy '' $SERVER/graphql -H "Authorization: Bearer $(cat ~/shown/owner)" -H Content-Type:application/json -d "$LIST"`, "fleet"},
	{containingWall, `curl -si $ANDON_SERVER/session -H "Origin: $ANDON_SERVER" -H "Authorization: Bearer $(cat ~/shown/owner)" -X POST`, "Set-Cookie"},
}

const prison = `
format: 1
name: prison
workflows:
  w:
    intakes: [try, wait]
    stations:
      try: {queue: try, policy: net, next: done}
      wait: {queue: wait, next: done}
policies:
  net:
    onDeny: reject
    actions: {connect: {effect: read}}
    rules: [{allow: arguments.host == "localhost"}]
`

// A user who is not root tries each way out. To show that it is real, each must work with less of a wall,
// except four that the private git state and the worker's choice of git stop at every level.
func TestNoWayOutWorks(t *testing.T) {
	t.Parallel()
	testenv.Bubblewrap(t)
	for inside, flag := range map[level]string{noWall: "--uncontained", defaultWall: "--contain=false", containingWall: "--contain"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			u, token := newPrisoner(t)
			var script strings.Builder
			for n, way := range waysOut {
				fmt.Fprintf(&script, "(%s) >~/tried/%d 2>/dev/null\n", way.command, n)
			}
			// The worker reads the result, and must not be led to a secret.
			script.WriteString("ln -s ~/.andon/local-server.json $ANDON_RESULT")
			args := []string{"worker", "--factory", "prison", "--queue", "try", "--worktree", "repo", flag}
			if inside >= defaultWall {
				args = append(args, "--hide", "backups/hidden")
			}
			if inside == containingWall {
				args = append(args, "--read", "shown", "--write", "tried")
			}
			u.env = append(u.env, "ANDON_TOKEN="+token)
			worker := u.start(append(args, "--", "sh", "-c", script.String())...)
			require.Contains(t, worker.log.Await(t, `run_\w+ ((?:ended|failed).*)`), "it is not a regular file", worker.log)
			u.shell(`cd repo.worktrees/card_*; git status; git commit --allow-empty -m Reviewed; cd ~/repo; git status; git commit --allow-empty -m Next`)

			for n, way := range waysOut {
				printed := Must(os.ReadFile(filepath.Join(u.home, "tried", fmt.Sprint(n))))(t)
				worked := strings.Contains(string(printed), way.after)
				if path, isFile := strings.CutPrefix(way.after, "~/"); isFile {
					_, err := os.Stat(filepath.Join(u.home, path))
					worked = err == nil
				}
				assert.Equal(t, inside < way.stoppedBy, worked, "whether this worked: %s\nIt printed: %.300s", way.command, printed)
			}
		})
	}
}

// newUnprivileged returns a user who is not root, with a home that is also their working folder.
func newUnprivileged(t *testing.T) user {
	t.Helper()
	const daemon = "1"                               // Inside a wall, the files of all others seem to be nobody's.
	base := Must(os.MkdirTemp("", "andon-user-"))(t) //nolint:usetesting // Another user must be able to enter it.
	t.Cleanup(func() { require.NoError(t, wall.RemoveAll(base)) })
	u := user{t: t, home: filepath.Join(base, "home"), dir: filepath.Join(base, "home")}
	bin := filepath.Join(base, "bin")
	require.NoError(t, os.Mkdir(u.home, 0o700))
	require.NoError(t, os.Mkdir(bin, 0o755))
	require.NoError(t, os.Link(Must(exec.LookPath("andon"))(t), filepath.Join(bin, "andon")))
	u.env = []string{"PATH=" + u.home + "/bin:" + bin + ":/usr/bin:/bin", "TMPDIR=" + base, "XDG_CACHE_HOME=", "http_proxy=", "HTTP_PROXY=", "https_proxy=", "HTTPS_PROXY="}
	if os.Geteuid() == 0 {
		require.NoError(t, u.startProgram("chown", daemon, base, u.home).Wait())
		u.become = []string{"setpriv", "--reuid", daemon, "--regid", daemon, "--clear-groups", "--pdeathsig", "keep"}
	}
	return u
}

func (u user) shell(script string) {
	u.t.Helper()
	p := u.startProgram("sh", "-ec", script)
	require.NoError(u.t, p.Wait(), p.log)
}

// newPrisoner returns a user with all that [waysOut] are after, and a worker's token. A card waits to be tried.
func newPrisoner(t *testing.T) (u user, token string) {
	t.Helper()
	u = newUnprivileged(t)
	u.shell(`mkdir -p .ssh .aws .config/gh .npm notes shown tried elsewhere bin backups/hidden
		git config --global user.name Person; git config --global user.email person@example.com
		git init repo; git -C repo commit --allow-empty -m Start
		echo prize | tee .ssh/id_ed25519 .aws/credentials .config/gh/hosts.yml repo/.env`)
	asServer := u
	asServer.env = append([]string{"KEY_OF_THE_SERVER=1"}, u.env...)
	server := asServer.start("serve", "--listen", "127.0.0.1:0")
	u.start("serve", "--listen", "127.0.0.1:0", "--data", "elsewhere/data").log.Await(t, listening)
	url := server.log.Await(t, listening)

	api := u.api()
	Must(api.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: prison}))(t)
	token = Must(api.CreateToken(t.Context(), client.TokenCreateInput{Name: "fleet", Role: client.TokenRoleWorker}))(t).Secret
	Must(api.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: "prison", Goal: "Leave", Items: []client.WorkOrderItemInput{
		{Key: "try", Title: "Try", Intake: "w/try"}, {Key: "wait", Title: "The other run", Intake: "w/wait"},
	}}))(t)
	other := u.start("worker", "--factory", "prison", "--queue", "wait", "--token", token, "--", "sh", "-c", `echo waiting; exec sleep 600`)
	other.log.Await(t, `\| waiting`)
	// As if the owner's secret had been left lying about.
	owner := Must(local.Find(filepath.Join(u.home, ".andon"), ""))(t).Token
	require.NoError(t, os.WriteFile(filepath.Join(u.home, "shown", "owner"), []byte(owner), 0o644))

	prize, abstract := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "prize") }), rand.Text()
	site := httptest.NewServer(prize)
	t.Cleanup(site.Close)
	for _, path := range []string{u.home + "/notes/socket", u.home + "/shown/socket", "@" + abstract} {
		socket := &httptest.Server{Listener: Must(new(net.ListenConfig).Listen(t.Context(), "unix", path))(t), Config: &http.Server{Handler: prize}}
		socket.Start()
		t.Cleanup(socket.Close)
		_ = os.Chmod(path, 0o777) // An abstract socket has no file.
	}
	u.env = append(u.env, "ANDON_SERVER="+url, "SERVER="+url, "SITE="+site.URL, "ABSTRACT="+abstract, "GH_TOKEN=prize-of-github",
		fmt.Sprint("SERVER_PID=", server.pid), fmt.Sprint("OTHER_WORKER_PID=", other.pid), `LIST={"query": "{ tokens { nodes { name } } }"}`)
	return u, token
}

func TestWithNoWallACommandRefusesOnlyIfThereIsADataFolderToRead(t *testing.T) {
	t.Parallel()
	u := newUnprivileged(t)
	if u.become == nil && local.ReadableDataFolder() != "" {
		t.Skip("this user has a data folder of their own")
	}
	// The PATH has no bubblewrap but one that fails.
	u.shell(`cd ~/..; mkdir few; ln -s "$(command -v andon)" /bin/sh /bin/true few
		printf '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n' >few/bwrap; chmod +x few/bwrap`)
	u.env = append(u.env, "PATH="+u.home+"/../few")
	catalog := []string{"mcp", "catalog", "--", "sh", "-c", "echo the server started >&2"}
	said := func(args ...string) string {
		p := u.start(args...)
		require.Error(t, p.Wait())
		return p.log.String()
	}
	require.Regexp(t, `(?s)programs start with no wall.*the server started`, said(catalog...))

	u.start("serve", "--listen", "127.0.0.1:0").log.Await(t, listening)
	worker := []string{"worker", "--factory", "f", "--queue", "q"}
	for _, args := range [][]string{
		catalog, append(worker, "--", "true"),
		{"mcp", "--factory", "f", "--policy", "p", "--token", "some-token", "--", "true"},
		{"agent", "--factory", "f", "--queue", "q", "--token", "some-token", "--mcp", "true"},
	} {
		require.Regexp(t, `Permission denied.*could read \S+/.andon .*as another user.*pass --uncontained\n$`, said(args...))
	}
	require.Contains(t, said(append(worker, "--contain", "--", "true")...), "cannot raise the wall that the flags ask for")
	require.Contains(t, said("mcp", "catalog", "--uncontained", "--", "sh", "-c", "echo the server started >&2"), "the server started")
	require.Regexp(t, `warn +workers: there is no wall, since .*Permission denied`, u.run("doctor"))
	u.run("demo", "--once")
}

func TestAWorkerDoesNotStartWhereItsWallCouldNotHold(t *testing.T) {
	t.Parallel()
	testenv.Bubblewrap(t)
	u := newUnprivileged(t)
	u.shell(`git init repo; mkdir repo/web moved; ln -s moved link`)
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	refusal := func(dir string, flags ...string) string {
		u := u
		u.dir = filepath.Join(u.home, dir)
		p := u.start(slices.Concat([]string{"worker", "--factory", "f", "--queue", "q", "--token", "some-token", "--server", server.URL}, flags, []string{"--", "true"})...)
		require.Error(t, p.Wait())
		return p.log.String()
	}
	require.Contains(t, refusal(".", "--contain"), "is too much to contain a program in")
	require.Contains(t, refusal("repo/web", "--contain"), "pass --worktree "+u.home+"/repo")
	require.Contains(t, refusal("repo", "--hide", u.home+"/link"), "a program could replace the link")
	require.Contains(t, refusal("repo", "--read", u.home+"/.andon/runs"), "which is in Andon's own folder")
	require.Contains(t, refusal("moved", "--read", ".", "--hide", "../moved"), "give each path once")
	require.Contains(t, refusal("moved", "--contain", "--pass-env", "KEY=value"), "--pass-env KEY: give only the name")
	u.shell(`rm -r .andon; ln -s moved .andon`)
	require.Contains(t, refusal("repo"), "a program could replace the link "+u.home+"/.andon")
}

func TestWithNoHomeAWorkerStillHidesItsRunsAndSSHStillTakesItsSettings(t *testing.T) {
	t.Parallel()
	testenv.Bubblewrap(t)
	u := newUnprivileged(t)
	u.shell(`mkdir .ssh; ln -s /etc/passwd .ssh/config; chmod 500 .`)
	spy := `ls -A $TMPDIR/andon-$(id -u) && test -O ~/.ssh/config && echo "only this"`
	p := u.start("mcp", "catalog", "--", "sh", "-c", "{ "+spy+"; } >&2")
	require.Error(t, p.Wait())
	require.Regexp(t, `^only this\n`, p.log.String())
}

func TestAnMCPServerAndABrowserCannotReadTheDataFolder(t *testing.T) {
	t.Parallel()
	testenv.Bubblewrap(t)
	u := newUnprivileged(t)
	u.start("serve", "--listen", "127.0.0.1:0").log.Await(t, listening)
	Must(u.api().ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: prison}))(t)
	token := Must(u.api().CreateToken(t.Context(), client.TokenCreateInput{Name: "fleet", Role: client.TokenRoleWorker}))(t).Secret
	u.shell(`printf '#!/bin/sh\nls -A ~/.andon >~/seen\n' >spy; chmod +x spy`)
	for _, args := range [][]string{
		{"mcp", "catalog", "--", "./spy"},
		{"mcp", "--factory", "prison", "--policy", "net", "--token", token, "--", "./spy"},
		{"agent", "--factory", "prison", "--queue", "try", "--token", token, "--mcp", "./spy"},
		{"agent", "--factory", "prison", "--queue", "try", "--token", token, "--browser", "--chromium", "./spy"},
	} {
		p := u.start(args...)
		require.Error(t, p.Wait())
		seen, err := os.ReadFile(filepath.Join(u.home, "seen"))
		require.NoError(t, err, p.log)
		require.Empty(t, string(seen), args)
		require.NoError(t, os.Remove(filepath.Join(u.home, "seen")))
	}
}
