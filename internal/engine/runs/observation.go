package runs

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// Observation is what an agent saw.
type Observation struct {
	URL   string          `json:"url,omitempty"`
	Text  string          `json:"text,omitempty"`
	Data  json.RawMessage `json:"data,omitempty"`
	Image string          `json:"image,omitempty"`
}

// Masked returns the observation as it may be stored, or nil for nil.
func (o *Observation) Masked(secrets *secret.Masker) *Observation {
	if o == nil {
		return nil
	}
	// The data goes first, since it is what names its secrets.
	return &Observation{Data: secrets.JSON(o.Data), URL: secrets.Text(o.URL), Text: secrets.Text(o.Text), Image: secrets.Text(o.Image)}
}

// Observe makes an observation, whose secrets have been masked, the run's current one.
func Observe(tx *store.Tx, run *ent.Run, seen Observation) error {
	content, err := json.Marshal(seen)
	if err != nil {
		return err
	}
	run.ObservationID, run.ObservationDigest = domain.ObservationID.New(), evidence.Digest(string(content))
	tx.Add(&ent.Observation{ID: run.ObservationID, RunID: run.ID, Content: content, Digest: run.ObservationDigest, CreatedAt: tx.Now})
	return nil
}

// FolderOf returns the folder that a stored observation says its agent is in, or "". A command means something else in another.
func FolderOf(content json.RawMessage) string { return gjson.GetBytes(content, "data.cwd").String() }
