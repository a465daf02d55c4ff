//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

const gitHubRemote = "git@github.localhost:acme/project.git"

// gitHub stands in for GitHub's GraphQL API, for the real gh, in front of a bare repository.
type gitHub struct {
	origin string

	mu    sync.Mutex
	pulls []*pull
	// losesAnswers has it open a pull request, and then fail.
	losesAnswers bool
}

type pull struct {
	URL         string `json:"url"`
	State       string `json:"state"`
	Title       string `json:"title"`
	Body        string `json:"body"`
	Base        string `json:"baseRefName"`
	Head        string `json:"headRefName"`
	Commit      string `json:"headRefOid"`
	FromFork    bool   `json:"isCrossRepository"`
	MergeCommit struct {
		OID string `json:"oid"`
	} `json:"mergeCommit"`
}

// publish pushes the workshop's repository to a GitHub of its own. All that gh sends goes to a local socket.
func (w *workshop) publish() *gitHub {
	testenv.Program(w.t, "gh")
	g := &gitHub{origin: filepath.Join(w.home, "acme", "project.git")}
	// In place of ssh, git's command runs in the home folder.
	w.shell(`git config --global core.sshCommand "sh -c 'cd; eval \"\$2\"' ssh"; git config --global ssh.variant simple
		git init -qb main --bare ` + g.origin + "; git remote add origin " + gitHubRemote + "; git push -qu origin main")

	short := Must(os.MkdirTemp("", "gh"))(w.t) // A socket's path has room for about 100 bytes.
	server := httptest.NewUnstartedServer(g)
	require.NoError(w.t, server.Listener.Close())
	server.Listener = Must(new(net.ListenConfig).Listen(w.t.Context(), "unix", filepath.Join(short, "api")))(w.t)
	server.Start()
	w.t.Cleanup(func() { server.Close(); require.NoError(w.t, os.RemoveAll(short)) })
	w.writeFiles(w.home, map[string]string{"gh/config.yml": "http_unix_socket: " + server.Listener.Addr().String()})
	w.env = append(w.env, "GH_CONFIG_DIR="+filepath.Join(w.home, "gh"), "GH_NO_UPDATE_NOTIFIER=1",
		"GH_HOST=github.localhost", "GH_TOKEN=stand-in", "GH_ENTERPRISE_TOKEN=stand-in")
	return g
}

func (g *gitHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Query     string
		Variables struct {
			HeadBranch, HeadRefName string
			Input                   pull
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch asked := request.Variables; {
	case strings.Contains(request.Query, "createPullRequest"):
		g.create(w, asked.Input)
	case strings.Contains(request.Query, "pullRequests("):
		nodes, _ := json.Marshal(g.from(asked.HeadBranch + asked.HeadRefName))
		fmt.Fprintf(w, `{"data": {"repository": {"pullRequests": {"nodes": %s}}}}`, nodes)
	default:
		fmt.Fprint(w, `{"data": {"repository": {"id": "R_1", "name": "project", "owner": {"login": "acme"}, "viewerPermission": "WRITE", "defaultBranchRef": {"name": "main"}}}}`)
	}
}

func (g *gitHub) create(w http.ResponseWriter, p pull) {
	if slices.ContainsFunc(g.from(p.Head), func(other pull) bool { return other.State == "OPEN" && !other.FromFork }) {
		fmt.Fprintf(w, `{"errors": [{"type": "UNPROCESSABLE", "message": "A pull request already exists for acme:%s."}]}`, p.Head)
		return
	}
	p.State, p.URL = "OPEN", fmt.Sprint("https://github.localhost/acme/project/pull/", len(g.pulls)+1)
	if g.pulls = append(g.pulls, &p); g.losesAnswers {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	fmt.Fprintf(w, `{"data": {"createPullRequest": {"pullRequest": {"id": "PR_%d", "url": %q}}}}`, len(g.pulls), p.URL)
}

// from lists a branch's pull requests, the latest first.
func (g *gitHub) from(branch string) []pull {
	commit, _ := exec.Command("git", "-C", g.origin, "rev-parse", "--quiet", "--verify", branch).Output() //nolint:noctx // It ends at once.
	found := []pull{}
	for _, p := range slices.Backward(g.pulls) {
		if p.Head == branch {
			p.Commit = strings.TrimSpace(string(commit))
			found = append(found, *p)
		}
	}
	return found
}

// with runs a function while no request is served.
func (g *gitHub) with(f func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	f()
}

// opened lists the pull requests, the first first.
func (g *gitHub) opened() (pulls []pull) {
	g.with(func() {
		for _, p := range g.pulls {
			pulls = append(pulls, *p)
		}
	})
	return pulls
}
