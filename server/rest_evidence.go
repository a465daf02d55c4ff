package server

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/evidence/export"
)

// exportRequest is a call for evidence, with an exporter that keeps to the caller's limits.
type exportRequest struct {
	export.Exporter
	id    string
	query url.Values
}

// evidenceEndpoint makes a route that takes the query parameter "disclose", and those named.
func evidenceEndpoint[Reply any](s *Server, handle func(context.Context, exportRequest) (Reply, error), parameters ...string) http.Handler {
	known := append([]string{"disclose"}, parameters...)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		endpoint(s, access.Read, reading(s, func(ctx context.Context, call request[noBody]) (none Reply, err error) {
			query, err := readExportQuery(r.URL.RawQuery, known)
			if err != nil {
				return none, err
			}
			caller := access.From(ctx)
			return handle(ctx, exportRequest{id: call.id, query: query, Exporter: export.Exporter{
				Store: s.engine.Store, Notary: s.engine.Notary, Factories: caller.Factories, Tokens: caller.Can(access.Administer), Disclose: query.Get("disclose") == "true",
				Later: s.batchReader(access.With(r.Context(), caller)),
			}})
		})).ServeHTTP(w, r)
	})
}

// readExportQuery is strict, since a misspelt parameter would export something other than was meant.
func readExportQuery(raw string, known []string) (url.Values, error) {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "the query is malformed: %.200s", err)
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch value := query.Get(name); {
		case !slices.Contains(known, name):
			return nil, fault.New(fault.InvalidInput, "this route takes no parameter %.80q, only %s", name, strings.Join(known, ", "))
		case len(query[name]) > 1:
			return nil, fault.New(fault.InvalidInput, "give %s only once", name)
		case name == "disclose" && value != "true" && value != "false":
			return nil, fault.New(fault.InvalidInput, "disclose must be true or false")
		case name == "after" && value != "" && domain.KindOfID(value) == "":
			return nil, fault.New(fault.InvalidInput, "after must be the next of an earlier page")
		}
	}
	return query, nil
}

func runEvidence(ctx context.Context, r exportRequest) (export.Chain, error) {
	return r.Run(ctx, r.id)
}

func orderEvidence(ctx context.Context, r exportRequest) (export.Page, error) {
	return r.Order(ctx, r.id, r.query.Get("after"))
}

func periodEvidence(ctx context.Context, r exportRequest) (export.Page, error) {
	since, badSince := r.instant("since")
	until, badUntil := r.instant("until")
	switch err := cmp.Or(badSince, badUntil); {
	case err != nil:
		return export.Page{}, err
	case !r.query.Has("since"):
		return export.Page{}, fault.New(fault.InvalidInput, "say with since when the period begins")
	case r.query.Has("until") && !until.After(since):
		return export.Page{}, fault.New(fault.InvalidInput, "until must be later than since")
	}
	return r.Period(ctx, since, until, r.query.Get("after"))
}

// instant is zero for a parameter that was left out.
func (r exportRequest) instant(name string) (at time.Time, err error) {
	if r.query.Has(name) && at.UnmarshalText([]byte(r.query.Get(name))) != nil {
		err = fault.New(fault.InvalidInput, "%s must be a time such as 2026-01-31T09:00:00Z, with any + written %%2B", name)
	}
	return at, err
}
