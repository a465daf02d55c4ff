package server_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

const openAPIPath = "/api/v1/openapi.json"

var (
	fuzzSeed  = flag.Int("schemathesis.seed", 1, "what Schemathesis's requests are made from")
	fuzzCases = flag.Int("schemathesis.cases", 0, "requests for each operation in a long round, on both stores")
)

func TestSchemathesisFindsNothingInREST(t *testing.T) {
	phases := "fuzzing"
	if *fuzzCases > 0 {
		phases += ",coverage"
	}
	fuzz(t, openAPIPath, 8, "--phases", phases,
		"--checks", "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance")
}

func TestSchemathesisFindsNothingInGraphQL(t *testing.T) {
	fuzz(t, "/graphql", 2, "--checks", "graphql_conformance", "--mode", "positive")
}

func fuzz(t *testing.T, location string, cases int, arguments ...string) {
	t.Helper()
	program, hooks := testenv.Venv(t, "../sdk/python", "schemathesis"), Must(filepath.Abs("testdata/schemathesis_hooks.py"))(t)
	Must(os.Stat(hooks))(t) // It makes "go test" run again when they change.
	round := func(t *testing.T, backend Backend) {
		u := newUsher(t, backend)
		command := exec.CommandContext(t.Context(), program, append([]string{
			"--no-color", "run", u.url + location, "--seed", strconv.Itoa(*fuzzSeed), "--max-examples", strconv.Itoa(max(cases, *fuzzCases)),
			"--generation-database", "none", "--suppress-health-check", "all", "--warnings", "off", "--no-shrink", "--request-timeout", "120",
		}, arguments...)...)
		command.Dir, command.Env = t.TempDir(), append(os.Environ(), "SCHEMATHESIS_HOOKS="+hooks)
		var output []byte
		ended := make(chan error, 1)
		go func() {
			var err error
			output, err = command.CombinedOutput()
			ended <- err
		}()
		for {
			select {
			case serve := <-u.requests:
				serve()
			case err := <-ended:
				require.NoError(t, err, "%s", output)
				t.Logf("%d requests, of which %d succeeded", u.sent, u.succeeded)
				require.Greater(t, u.succeeded, u.sent/10, "the requests must get past the server's door")
				return
			}
		}
	}
	if *fuzzCases > 0 {
		Each(t, round)
		return
	}
	t.Parallel()
	round(t, Postgres) // It is the stricter store, about text and numbers.
}

// usher stands before a server. Made-up requests would all be refused for their tokens and IDs, so it
// gives each the token that it needs, and most of them real names and a run that is ready for them.
type usher struct {
	t   *testing.T
	w   *World
	url string
	// requests are served by the test's own goroutine, which alone may fail it.
	requests        chan func()
	names           map[string]string
	bank            string
	sent, succeeded int
}

func newUsher(t *testing.T, backend Backend) *usher {
	t.Helper()
	u := &usher{t: t, w: NewWorld(t, backend, shop), requests: make(chan func())}
	u.w.Apply(fmt.Sprintf(stocked, "depot", "shop"))
	u.names, u.bank = stock(t, u.w, "shop", "depot"), MakeToken(t, u.w.Client, "bank", client.TokenRoleService).Secret
	maps.Copy(u.names, map[string]string{
		"factory": "shop", "policy": "open", "queue": "writer", "workflow": "docs", "intake": "docs/write", "action": "wire", "route": "depot:docs/write",
		"definition": fmt.Sprintf(stocked, "shop", "depot"), "template": "planner", "code": "RUNTIME_ERROR",
	})
	u.w.Server.Engine().Waiters.Drain() // Long polls then answer at once.
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		served := make(chan struct{})
		select {
		case u.requests <- func() { defer close(served); u.serve(w, r) }:
			<-served
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(front.Close)
	u.url = front.URL
	return u
}

var (
	// A name and its text, in JSON or in a query that JSON quotes.
	namedInJSON  = regexp.MustCompile(`("(\w+)": *")(?:[^"\\]|\\.)*"`)
	namedInQuery = regexp.MustCompile(`((\w+)(?:\(id)?: ")(?:[^"\\]|\\.)*"`)
	// These are almost never right by chance.
	finicky   = regexp.MustCompile(`\b(after|before|last|expectedVersion): ("(?:[^"\\]|\\.)*"|-?\d+)`)
	pageSize  = regexp.MustCompile(`\bfirst: -?\d+`)
	idInPath  = regexp.MustCompile(`^(/api/v1/\w+/(run|permit|order)s/)[^/]+`)
	actsInRun = regexp.MustCompile(`^/api/v1/agent/(attempts|steps|permits|runs/.+/(log|complete|fail))|\brun(Heartbeat|Complete|Fail|LogAppend)\(`)
)

func (u *usher) serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == openAPIPath {
		// The server refuses fields that the file does not describe, and should send none.
		document := gjson.Parse(call{route: "GET " + openAPIPath}.to(u.t, u.w.Server).body).Value()
		forbidUndescribedFields(document)
		w.Header().Set("Content-Type", "application/json")
		assert.NoError(u.t, json.NewEncoder(w).Encode(document))
		return
	}
	body := string(Must(io.ReadAll(r.Body))(u.t))
	query, token := gjson.Get(body, "query").Str, u.w.Server.OwnerToken
	if strings.HasPrefix(r.URL.Path, "/api/v1/service/") {
		token = u.bank
	}
	if route := path.Base(r.URL.Path); actsInRun.MatchString(r.URL.Path + query) {
		token = u.prepareRun(route, true)
	} else if strings.Contains(r.URL.Path, "/runs/") || strings.Contains(query, "runId") {
		u.prepareRun(route, strings.HasPrefix(r.URL.Path, "/api/v1/agent/"))
	}
	// One request in four keeps what was made up.
	if crc32.ChecksumIEEE([]byte(r.URL.Path+body))%4 != 0 {
		if match := idInPath.FindStringSubmatch(r.URL.EscapedPath()); match != nil {
			r.URL.Path, r.URL.RawPath = match[1]+u.names[strings.Replace(match[2], "order", "workOrder", 1)+"Id"]+strings.TrimPrefix(r.URL.EscapedPath(), match[0]), ""
		}
		if body = u.rename(namedInJSON, body); query != "" && r.URL.Path == "/graphql" {
			query = pageSize.ReplaceAllString(finicky.ReplaceAllString(query, "$1: null"), "first: 3")
			body = string(Must(json.Marshal(map[string]string{"query": u.rename(namedInQuery, query)}))(u.t))
		}
	}
	r.Header.Set("Authorization", "Bearer "+token)
	r.Body, r.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))

	reply := httptest.NewRecorder()
	httputil.NewSingleHostReverseProxy(Must(url.Parse(u.w.Server.URL))(u.t)).ServeHTTP(reply, r)
	if u.sent++; reply.Code == http.StatusOK && !gjson.Get(reply.Body.String(), "errors").Exists() {
		u.succeeded++
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

func (u *usher) rename(named *regexp.Regexp, text string) string {
	return named.ReplaceAllStringFunc(text, func(pair string) string {
		match := named.FindStringSubmatch(pair)
		for _, name := range []string{match[2], match[2] + "Id"} {
			if known, ok := u.names[name]; ok {
				return match[1] + strconv.Quote(known)[1:]
			}
		}
		if pair == match[1]+`"` {
			return match[1] + `word"`
		}
		return pair
	})
}

// prepareRun starts a run in the state that a route works on, and returns its credential.
func (u *usher) prepareRun(route string, running bool) string {
	ctx := u.t.Context()
	// An earlier request may have paused these. If none did, this is refused.
	_ = u.w.ResumeAll(ctx)
	_, _ = u.w.ResumeFactory(ctx, "shop")
	started := Must(u.w.StartRun(ctx, client.RunStartInput{Factory: "shop", Policy: "open", Task: "Pay"}))(u.t)
	u.names["runId"] = started.ID
	asRun, action := u.w.WithToken(started.Credential), client.Action{Name: "wire", Arguments: fmt.Appendf(nil, `{"run": %q}`, started.ID)}
	switch {
	case slices.Contains([]string{"claim", "receipt", "reconcile"}, route):
		permit := Must(asRun.Propose(ctx, action, client.ProposeOptions{Claim: route != "claim"}))(u.t).Permit
		u.names["permitId"], u.names["actionDigest"] = permit.ID, permit.ActionDigest
	case route == "clarify":
		u.names["stopId"] = Must(asRun.AskForClarification(ctx, "Which?"))(u.t).StopContext.ID
	case !running:
		if action.Name = "mail"; route == "retry" {
			action.Name = "unlisted"
		}
		u.names["stopId"] = Must(asRun.Propose(ctx, action, client.ProposeOptions{}))(u.t).StopContext.ID
		if held := Must(asRun.Run(ctx, started.ID))(u.t).HeldProposal; held != nil {
			u.names["actionDigest"] = held.ActionDigest
		}
	}
	return started.Credential
}
