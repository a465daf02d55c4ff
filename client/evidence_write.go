package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// WriteRunEvidence writes a run's [Evidence] to w as one line of JSON, as it arrives. It takes little
// memory however long the run is, and has no time limit but ctx. After an error, what w holds is incomplete.
func (c *Client) WriteRunEvidence(ctx context.Context, w io.Writer, id string, options EvidenceOptions) error {
	lines := newEvidenceLines(w)
	return c.streamEvidence(ctx, runEvidencePath(id), options.query(), lines, &evidenceLine{lines})
}

// WriteWorkOrderEvidence is [Client.WriteRunEvidence] for each subject of [Client.WorkOrderEvidence]. It returns how many it wrote.
func (c *Client) WriteWorkOrderEvidence(ctx context.Context, w io.Writer, id string, options EvidenceOptions) (subjects int, _ error) {
	return c.writeEvidencePages(ctx, w, orderEvidencePath(id), options.query())
}

// WritePeriodEvidence is [Client.WriteRunEvidence] for each subject of [Client.PeriodEvidence]. It returns how many it wrote.
func (c *Client) WritePeriodEvidence(ctx context.Context, w io.Writer, since, until time.Time, options EvidenceOptions) (subjects int, _ error) {
	return c.writeEvidencePages(ctx, w, periodEvidencePath, options.periodQuery(since, until))
}

func (c *Client) writeEvidencePages(ctx context.Context, w io.Writer, path string, query url.Values) (subjects int, _ error) {
	for lines := newEvidenceLines(w); ; {
		page := struct {
			Exports *evidenceLines `json:"exports"`
			Next    string         `json:"next"`
		}{Exports: lines}
		if err := c.streamEvidence(ctx, path, query, lines, &page); err != nil || page.Next == "" {
			return lines.count, err
		}
		query.Set("after", page.Next)
	}
}

// streamEvidence decodes a reply, which writes its exports to lines.
func (c *Client) streamEvidence(ctx context.Context, path string, query url.Values, lines *evidenceLines, reply any) error {
	address := c.api.base.JoinPath(path)
	address.RawQuery = query.Encode()
	// The writer sets the pace, and may be a pipe to a slow program.
	body, err := c.api.waiting(0).open(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	if err := json.UnmarshalRead(body, reply); err != nil {
		return cmp.Or(lines.failure, ctx.Err(), fmt.Errorf("the export from %s is incomplete; export it again: %w", c.api.base, err))
	}
	return nil
}

// evidenceLines decodes a list of exports by writing each as a line.
type evidenceLines struct {
	encoder *jsontext.Encoder
	count   int
	// failure is the writer's, which is no fault of the server.
	failure error
}

func newEvidenceLines(w io.Writer) *evidenceLines {
	return &evidenceLines{encoder: jsontext.NewEncoder(w)}
}

func (l *evidenceLines) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if start, err := decoder.ReadToken(); err != nil || start.Kind() != '[' {
		return cmp.Or(err, errors.New("it is no list of exports"))
	}
	for decoder.PeekKind() != ']' {
		if err := l.copy(decoder); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}

// copy passes on one export, a token at a time.
func (l *evidenceLines) copy(decoder *jsontext.Decoder) error {
	for outside := decoder.StackDepth(); ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		if l.failure = l.encoder.WriteToken(token); l.failure != nil {
			return l.failure
		}
		if decoder.StackDepth() == outside {
			l.count++
			return nil
		}
	}
}

// evidenceLine is [evidenceLines] for a reply that is one export.
type evidenceLine struct{ lines *evidenceLines }

func (l *evidenceLine) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return l.lines.copy(decoder)
}
