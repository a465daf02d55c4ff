package hook_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/wall"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAContainedAgentIsToldTheWorkersAdviceOnItsCommandsOutput(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		relay := http.NewServeMux()
		relay.Handle("/", httputil.NewSingleHostReverseProxy(Must(url.Parse(a.Server.URL))(t)))
		relay.HandleFunc(wall.AdvicePath, func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
		echo := httptest.NewServer(relay)
		t.Cleanup(echo.Close)
		run := Must(a.WithToken(a.place.Token).StartRun(t.Context(), client.RunStartInput{Factory: "coding", Policy: "coding", Task: "Build", Workspace: "/srv/app"}))(t)
		a.place.ServerURL, a.place.RunID, a.place.CredentialFile, a.place.Contained = echo.URL, run.ID, filepath.Join(t.TempDir(), "token"), true
		require.NoError(t, os.WriteFile(a.place.CredentialFile, []byte(run.Credential), 0o600))

		a.send(before("ls"))
		require.Regexp(t, `^{"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":".*\\nls: Read-only file system\\n.*"}}`,
			a.send(bash("PostToolUse", "ls", `"tool_response": {"stderr": "ls: Read-only file system"}`)))
	})
}
