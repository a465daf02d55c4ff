package client

import (
	"context"
	"encoding/json"
	"iter"
	"maps"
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

// EvidenceOptions says what an export holds.
type EvidenceOptions struct {
	// Disclose adds the texts behind the digests.
	Disclose bool
}

func (o EvidenceOptions) query() url.Values {
	return url.Values{"disclose": {strconv.FormatBool(o.Disclose)}}
}

func (o EvidenceOptions) periodQuery(since, until time.Time) url.Values {
	query := o.query()
	query.Set("since", since.Format(time.RFC3339Nano))
	if !until.IsZero() {
		query.Set("until", until.Format(time.RFC3339Nano))
	}
	return query
}

const periodEvidencePath = "api/v1/owner/evidence"

func runEvidencePath(id string) string {
	return "api/v1/owner/runs/" + url.PathEscape(id) + "/evidence"
}

func orderEvidencePath(id string) string {
	return "api/v1/owner/orders/" + url.PathEscape(id) + "/evidence"
}

// RunEvidence exports a run. To export a long one without holding it in memory, use [Client.WriteRunEvidence].
func (c *Client) RunEvidence(ctx context.Context, id string, options EvidenceOptions) (Evidence, error) {
	var evidence Evidence
	err := c.api.get(ctx, runEvidencePath(id), options.query(), &evidence)
	return evidence, err
}

// WorkOrderEvidence exports an order, then its pieces, then its runs.
func (c *Client) WorkOrderEvidence(ctx context.Context, id string, options EvidenceOptions) iter.Seq2[Evidence, error] {
	return c.evidencePages(ctx, orderEvidencePath(id), options.query())
}

// PeriodEvidence exports the whole chain of each subject that has an event from since up to,
// but not at, until. A zero until leaves the period open.
func (c *Client) PeriodEvidence(ctx context.Context, since, until time.Time, options EvidenceOptions) iter.Seq2[Evidence, error] {
	return c.evidencePages(ctx, periodEvidencePath, options.periodQuery(since, until))
}

// KeySet returns the JSON Web Key Set of every key that the server has signed with.
func (c *Client) KeySet(ctx context.Context) (json.RawMessage, error) {
	var keys json.RawMessage
	err := c.api.get(ctx, ".well-known/jwks.json", nil, &keys)
	return keys, err
}

func (c *Client) evidencePages(ctx context.Context, path string, query url.Values) iter.Seq2[Evidence, error] {
	return pages(func(after string) ([]Evidence, pagePlace, error) {
		var page struct {
			Exports []Evidence `json:"exports"`
			Next    string     `json:"next"`
		}
		query := maps.Clone(query)
		query.Set("after", after)
		err := c.api.get(ctx, path, query, &page)
		return page.Exports, pagePlace{HasNextPage: page.Next != "", EndCursor: page.Next}, err
	})
}
