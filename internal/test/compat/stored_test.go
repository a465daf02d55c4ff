package compat_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/evidence/chain"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/test/compat"
	. "github.com/andon/andon/internal/test/servertest"
)

// This is not parallel, so that a freeze has written the definitions before other tests read them.
func TestReleasedDefinitionsMeanTheSame(t *testing.T) {
	// Permits hold their policy's digest, so a changed one would void them.
	meanings := func(t *testing.T, release compat.Release) []byte {
		digests := map[string]string{}
		for _, file := range Must(os.ReadDir(filepath.Join(string(release), "definitions")))(t) {
			digests[file.Name()] = Must(definition.Parse(release.Read(t, "definitions/"+file.Name()), 0))(t).Digest()
		}
		return indented(t, digests)
	}
	if release, ok := releases.Freezing(); ok {
		for _, file := range []string{"testdata/shop.yaml", "../../spec/definition/testdata/every-key.yaml", "../../../examples/acme.yaml"} {
			release.Write(t, "definitions/"+filepath.Base(file), Must(os.ReadFile(file))(t))
		}
		release.Write(t, "definitions.json", meanings(t, release))
	}
	releases.Each(t, func(t *testing.T, release compat.Release) {
		release.Hold(t, "definitions.json", meanings(t, release), compat.Values)
	})
}

func TestReleasedEvidenceVerifies(t *testing.T) {
	t.Parallel()
	reports := func(t *testing.T, release compat.Release) []byte {
		return indented(t, verify(t, release.Read(t, "evidence/export.jsonl.gz"), release.Read(t, "evidence/keys.json")))
	}
	if release, ok := releases.Freezing(); ok {
		w := NewWorld(t, SQLite, string(Must(os.ReadFile("testdata/shop.yaml"))(t)), surroundings(t))
		setScene(t, w)
		release.Write(t, "evidence/export.jsonl.gz", exportAll(t, w))
		release.Write(t, "evidence/keys.json", indented(t, Must(w.KeySet(t.Context()))(t)))
		release.Write(t, "evidence/reports.json", reports(t, release))
	}
	releases.Each(t, func(t *testing.T, release compat.Release) {
		release.Hold(t, "evidence/reports.json", reports(t, release), compat.Values)
	})
}

func exportAll(t *testing.T, w *World) (lines []byte) {
	t.Helper()
	for _, export := range Must(client.Collect(w.PeriodEvidence(t.Context(), time.Unix(0, 0), time.Time{}, client.EvidenceOptions{Disclose: true})))(t) {
		lines = append(append(lines, Must(json.Marshal(export))(t)...), '\n')
	}
	return lines
}

func verify(t *testing.T, exports, keys []byte) []chain.Report {
	t.Helper()
	reports := Must(chain.Verify(bytes.NewReader(exports), Must(chain.ReadKeys(bytes.NewReader(keys)))(t)))(t)
	for _, report := range reports {
		require.Nil(t, report.Flaw, report.Subject)
	}
	return reports
}

func TestReleasedDatabasesOpenWhole(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		if release, ok := releases.Freezing(); ok {
			writeSample(t, backend, release)
		}
		releases.Each(t, func(t *testing.T, release compat.Release) {
			folder := string(backend) + "/"
			var s scene
			require.NoError(t, json.Unmarshal(release.Read(t, folder+"scene.json"), &s))
			w := NewWorld(t, backend, string(release.Read(t, "definitions/shop.yaml")), surroundings(t), func(d *Deployment) {
				d.Config.OwnerToken = s.Owner
				restore(t, d, release.Read(t, folder+"database.gz"))
				release.Hold(t, folder+"values.json.gz", indented(t, readTables(t, d)), compat.Values)
			})
			w.HoldJobs = true
			w.Advance(s.Now.Sub(w.Now()))
			w.HoldJobs = false

			release.Hold(t, folder+"stop-context.json", stopContext(t, w, s.Asking), compat.Values)
			requireSound(t, w)
			requireFound(t, w)
			s.requireRemembered(t, w)
			s.finishRuns(t, w)
			s.finishOrders(t, w)
			requireSound(t, w)
		})
	})
}

func writeSample(t *testing.T, backend Backend, release compat.Release) {
	t.Helper()
	folder := string(backend) + "/"
	w := NewWorld(t, backend, string(Must(os.ReadFile("testdata/shop.yaml"))(t)), surroundings(t))
	s := setScene(t, w)
	release.Write(t, folder+"scene.json", indented(t, s))
	release.Write(t, folder+"stop-context.json", stopContext(t, w, s.Asking))
	w.Server.Stop()
	// A sample stands for a database that is upgraded in place. With this mark, its dump would be held as a restored backup.
	execSQL(t, w.Deployment, `DELETE FROM gauges WHERE id = 'home'`)

	all := readTables(t, w.Deployment)
	for name, rows := range all {
		require.NotEmpty(t, rows, "setScene must put a row into %s", name)
	}
	release.Write(t, folder+"values.json.gz", indented(t, all))
	release.Write(t, folder+"database.gz", dump(t, w.Deployment))
}

func stopContext(t *testing.T, w *World, runID string) []byte {
	t.Helper()
	stop := gjson.GetBytes(get(t, w.Server, "/api/v1/owner/runs/"+runID), "run.stopContext")
	require.True(t, stop.IsObject())
	return indented(t, json.RawMessage(stop.Raw))
}

func requireSound(t *testing.T, w *World) {
	t.Helper()
	Must(w.FeedCursor(t.Context()))(t) // It gives waiting entries their positions.
	require.Empty(t, Must(invariant.Check(t.Context(), w.Server.Engine().Store.Read))(t).Violations)
	verify(t, exportAll(t, w), Must(w.KeySet(t.Context()))(t))
}
