package client

import (
	"context"
	"encoding/json"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Evidence is the signed chain of one subject. Its JSON is what `andon verify` reads.
type Evidence struct {
	Events []string `json:"events"`
	Head   string   `json:"head"`
	// Disclosures are the texts behind the events' digests, if they were asked for.
	Disclosures map[string]string `json:"disclosures,omitzero"`
}

// RunEvidence exports a run.
func (c *Client) RunEvidence(ctx context.Context, id string, disclose bool) (Evidence, error) {
	return get[Evidence](ctx, c.api, "api/v1/owner/runs/"+url.PathEscape(id)+"/evidence", evidenceQuery(disclose))
}

// OrderEvidence exports an order, then its pieces, then its runs.
func (c *Client) OrderEvidence(ctx context.Context, id string, disclose bool) iter.Seq2[Evidence, error] {
	return c.evidencePages(ctx, "api/v1/owner/orders/"+url.PathEscape(id)+"/evidence", evidenceQuery(disclose))
}

// PeriodEvidence exports the whole chain of each subject that has an event from since up to,
// but not at, until. A zero until leaves the period open.
func (c *Client) PeriodEvidence(ctx context.Context, since, until time.Time, disclose bool) iter.Seq2[Evidence, error] {
	query := evidenceQuery(disclose)
	query.Set("since", since.Format(time.RFC3339Nano))
	if !until.IsZero() {
		query.Set("until", until.Format(time.RFC3339Nano))
	}
	return c.evidencePages(ctx, "api/v1/owner/evidence", query)
}

// KeySet returns the JSON Web Key Set of every key that the server has signed with.
func (c *Client) KeySet(ctx context.Context) (json.RawMessage, error) {
	return get[json.RawMessage](ctx, c.api, ".well-known/jwks.json", nil)
}

func evidenceQuery(disclose bool) url.Values {
	return url.Values{"disclose": {strconv.FormatBool(disclose)}}
}

func (c *Client) evidencePages(ctx context.Context, path string, query url.Values) iter.Seq2[Evidence, error] {
	type page struct {
		Exports []Evidence `json:"exports"`
		Next    string     `json:"next"`
	}
	return pages(func(after string) ([]Evidence, pagePlace, error) {
		query := maps.Clone(query)
		query.Set("after", after)
		got, err := get[page](ctx, c.api, path, query)
		return got.Exports, pagePlace{HasNextPage: got.Next != "", EndCursor: got.Next}, err
	})
}

func get[Reply any](ctx context.Context, t transport, path string, query url.Values) (reply Reply, err error) {
	address := t.base.JoinPath(path)
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return reply, err
	}
	request.Header.Set("Authorization", "Bearer "+t.token)
	response, err := t.http.Do(request)
	if err != nil {
		return reply, t.unreachable(ctx, err)
	}
	defer func() { _ = response.Body.Close() }()
	switch received, err := io.ReadAll(response.Body); {
	case err != nil:
		return reply, t.unreachable(ctx, err)
	case response.StatusCode != http.StatusOK:
		return reply, t.refusal(response.StatusCode, received)
	default:
		err = t.decode(received, &reply)
		return reply, err
	}
}
