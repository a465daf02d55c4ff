package transport_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
)

const echo = `query($v: JSON) { echo(value: $v) }`

func (f *fixture) get(rawQuery string) *http.Request {
	r := f.request("")
	r.Method, r.URL.RawQuery = http.MethodGet, rawQuery
	r.Header.Del("Content-Type")
	return r
}

func TestAnOperationRunsAsTheCaller(t *testing.T) {
	t.Parallel()
	f := start(t)
	got := f.do(f.request(query(`{ caller }`)))
	require.Equal(t, http.StatusOK, got.status)
	require.JSONEq(t, `{"data":{"caller":"ada"}}`, got.body)
	require.Equal(t, "no-store", got.header.Get("Cache-Control"))
}

func TestLargeIntegersAreNotRounded(t *testing.T) {
	t.Parallel()
	f := start(t)
	const variables = `{"v":[9007199254740993]}`
	for _, r := range []*http.Request{
		f.request(`{"query":"` + echo + `","variables":` + variables + `}`),
		f.get(url.Values{"query": {echo}, "variables": {variables}}.Encode()),
	} {
		require.Contains(t, f.do(r).body, `"echo":[9007199254740993]`)
	}
}

func TestAFieldErrorComesWithDataAnd200(t *testing.T) {
	t.Parallel()
	f := start(t)
	got := f.do(f.request(query(`{ partial }`)))
	require.Equal(t, http.StatusOK, got.status)
	require.JSONEq(t, `{"data":{"partial":null},"errors":[{"message":"no such thing","extensions":{"code":"NOT_FOUND"}}]}`, got.body)
}

func TestTheReplyHasTheMediaTypeThatTheClientLikesBest(t *testing.T) {
	t.Parallel()
	const modern, legacy = "application/graphql-response+json", "application/json"
	f := start(t)
	for accept, want := range map[string]string{
		"":                                   legacy,
		"*/*":                                legacy,
		"text/html, application/*;q=0.1":     legacy,
		"*/*, " + modern:                     modern,
		modern + ", " + legacy:               modern,
		modern + ";q=0.5, " + legacy:         legacy,
		legacy + ", text/event-stream":       legacy,
		"text/event-stream;q=0, " + modern:   modern,
		"text/event-stream, " + legacy:       "text/event-stream",
		"not a type, " + modern + ";q=0.001": modern,
	} {
		r := f.request(query(`{ caller }`))
		r.Header.Set("Accept", accept)
		got := f.do(r)
		require.Equal(t, http.StatusOK, got.status, accept)
		require.Equal(t, want+"; charset=utf-8", got.header.Get("Content-Type"), accept)
	}
}

func TestARefusedOperationHasItsCodesStatusOr200ForOlderClients(t *testing.T) {
	t.Parallel()
	f := start(t)
	for document, code := range map[string]fault.Code{
		`{`:                                    fault.InvalidInput,
		`{ unknown other }`:                    fault.InvalidInput,
		`query($v: JSON!) { echo(value: $v) }`: fault.InvalidInput,
		`query A { caller } query B { echo }`:  fault.InvalidInput,
		`{ forbidden }`:                        fault.Forbidden,
		`{ masked }`:                           fault.Internal,
	} {
		for accept, status := range map[string]int{"application/graphql-response+json": code.Status(), "application/json": http.StatusOK} {
			r := f.request(query(document))
			r.Header.Set("Accept", accept)
			got := f.do(r)
			require.Equal(t, status, got.status, document)
			requireRefusal(t, code, got.body)
		}
	}
}

func TestAValidationErrorKeepsItsLocation(t *testing.T) {
	t.Parallel()
	f := start(t)
	require.Contains(t, f.do(f.request(query("{\n unknown }"))).body, `"locations":[{"line":2,"column":2}]`)
}

func TestABadRequestIsRefused(t *testing.T) {
	t.Parallel()
	f := start(t)
	valid := query(`{ caller }`)
	with := func(header, value string) *http.Request {
		r := f.request(valid)
		r.Header.Set(header, value)
		return r
	}
	put := f.request(valid)
	put.Method = http.MethodPut

	for name, c := range map[string]struct {
		request *http.Request
		status  int
		says    string
	}{
		"no body":            {f.request(""), 400, "must be a JSON object"},
		"a batch":            {f.request("[" + valid + "]"), 400, "not a JSON array"},
		"trailing text":      {f.request(valid + "{}"), 400, "nothing after it"},
		"no query":           {f.request(`{}`), 400, "has no"},
		"wrong type":         {f.request(`{"query":"{ caller }","variables":[]}`), 400, "cannot be a JSON array"},
		"bad bytes":          {f.request("{\"query\":\"\xff\"}"), 400, "UTF-8"},
		"bad bytes by GET":   {f.get("query=%ff"), 400, "UTF-8"},
		"bad escape":         {f.get("query=%zz"), 400, "URL-encoded"},
		"bad GET variables":  {f.get("query=%7Bcaller%7D&variables=1"), 400, "the parameter variables"},
		"bad GET extensions": {f.get("query=%7Bcaller%7D&extensions=%7B"), 400, "the parameter extensions"},
		"a subscription":     {f.request(query(`subscription { events }`)), 400, "needs a stream"},
		"a deferred result":  {f.request(query(`{ deferred }`)), 400, "needs a stream"},
		"a mutation by GET":  {f.get("query=mutation%7Becho%7D"), 405, "by POST"},
		"another method":     {put, 405, "POST or GET"},
		"unacceptable":       {with("Accept", "text/html"), 406, "accept one of"},
		"a form":             {with("Content-Type", "text/plain"), 415, "Content-Type"},
		"another charset":    {with("Content-Type", "application/json; charset=latin1"), 415, "UTF-8"},
	} {
		got := f.do(c.request)
		require.Equal(t, c.status, got.status, name)
		require.Contains(t, got.body, c.says, name)
		require.Equal(t, c.status == http.StatusMethodNotAllowed, got.header.Get("Allow") != "", name)
		requireRefusal(t, fault.InvalidInput, got.body)
	}
	require.Empty(t, f.feeds, "a refused subscription must not start")
	require.Empty(t, f.log.String())
}

func TestARequestPastALimitGets413(t *testing.T) {
	t.Parallel()
	f := start(t)
	padded := func(size int) string {
		body := query(`{ caller }`)
		return body + strings.Repeat(" ", size-len(body))
	}
	deep := func(depth int) string {
		return `{"query":"` + echo + `","variables":{"v":` + nested(depth-2) + `}}`
	}
	require.Equal(t, http.StatusOK, f.do(f.request(padded(maxBodyBytes))).status)
	require.Equal(t, http.StatusOK, f.do(f.request(deep(maxJSONDepth))).status)

	chunked := f.request(padded(maxBodyBytes + 1))
	chunked.ContentLength = -1
	anonymous := f.request(padded(maxBodyBytes + 1))
	anonymous.Header.Del("Authorization")
	for _, r := range []*http.Request{
		chunked,
		anonymous,
		f.request(deep(maxJSONDepth + 1)),
		f.get("query=" + strings.Repeat("a", maxBodyBytes)),
		f.get("query=a&variables=" + nested(maxJSONDepth+1)),
	} {
		r.Header.Set("Accept", "application/json")
		got := f.do(r)
		require.Equal(t, http.StatusRequestEntityTooLarge, got.status)
		requireRefusal(t, fault.LimitExceeded, got.body)
	}
}

func TestAuthenticationComesBeforeParsing(t *testing.T) {
	t.Parallel()
	f := start(t)
	for token, code := range map[string]fault.Code{
		"":        fault.Unauthenticated,
		"hasty":   fault.RateLimited,
		"unlucky": fault.Unavailable,
		"broken":  fault.Internal,
		"panics":  fault.Internal,
	} {
		for _, accept := range []string{"application/json", "text/event-stream"} {
			r := f.request("not JSON")
			r.Header.Set("Authorization", token)
			r.Header.Set("Accept", accept)
			got := f.do(r)
			require.Equal(t, code.Status(), got.status)
			require.Equal(t, code == fault.Unauthenticated, got.header.Get("WWW-Authenticate") == "Bearer")
			requireRefusal(t, code, got.body)
		}
	}
}

func TestAPanicIsLoggedAndHidden(t *testing.T) {
	t.Parallel()
	f := start(t)
	got := f.do(f.request(query(`{ panics }`)))
	require.Equal(t, http.StatusInternalServerError, got.status)
	requireRefusal(t, fault.Internal, got.body)
	require.Contains(t, f.log.String(), "secret cause")
}
