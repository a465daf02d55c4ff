package export_test

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/evidence/chain"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `{format: 1, name: shop, workflows: {w: {intakes: [code], stations: {code: {queue: coder, next: done}}}}}`

func keysOf(t *testing.T, w *World) chain.Keys {
	t.Helper()
	return Must(chain.ReadKeys(bytes.NewReader(Must(w.KeySet(t.Context()))(t))))(t)
}

// subjects verifies exports, and lists what they are of.
func subjects(t *testing.T, w *World, exports iter.Seq2[client.Evidence, error]) (list []string) {
	t.Helper()
	keys := keysOf(t, w)
	for _, export := range Must(client.Collect(exports))(t) {
		report := chain.Export(export).Verify(keys)
		require.Nil(t, report.Flaw)
		list = append(list, report.Subject)
	}
	return list
}

func kinds(subjects []string) map[domain.IDKind]int {
	counts := map[domain.IDKind]int{}
	for _, subject := range subjects {
		counts[domain.KindOfID(subject)]++
	}
	return counts
}

func TestPagesHoldEachSubjectOnce(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		var items []string
		for i := range 110 {
			items = append(items, fmt.Sprintf("k%d w/code", i))
		}
		order := w.Place(items...)
		w.Place("elsewhere w/code")

		got := subjects(t, w, w.WorkOrderEvidence(t.Context(), order, client.EvidenceOptions{}))
		require.Equal(t, order, got[0])
		require.Equal(t, map[domain.IDKind]int{domain.OrderID: 1, domain.CardID: 110, domain.RunID: 110}, kinds(got))
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(got))), len(got))

		var file bytes.Buffer
		require.Equal(t, len(got), Must(w.WriteWorkOrderEvidence(t.Context(), &file, order, client.EvidenceOptions{}))(t))
		var written []string
		keys := keysOf(t, w)
		for line := range strings.Lines(file.String()) {
			written = append(written, Must(chain.Verify(strings.NewReader(line), keys))(t)[0].Subject)
		}
		require.Equal(t, got, written)
		require.Equal(t, 111, kinds(subjects(t, w, w.PeriodEvidence(t.Context(), w.Now(), time.Time{}, client.EvidenceOptions{})))[domain.CardID])
	})
}

func TestAPeriodHoldsTheWholeChainsOfWhatHappenedInIt(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a w/code", "b w/code")
		run := w.Claim("coder")
		w.Advance(time.Second)
		then := w.Now().In(time.FixedZone("", 2*60*60))
		run.Complete("")

		require.ElementsMatch(t, []string{run.ID}, slices.DeleteFunc(subjects(t, w, w.PeriodEvidence(t.Context(), then, then.Add(time.Microsecond), client.EvidenceOptions{})),
			func(subject string) bool { return subject == run.Card.ID }))
		require.Empty(t, subjects(t, w, w.PeriodEvidence(t.Context(), then.Add(-time.Millisecond), then, client.EvidenceOptions{})))
	})
}

func TestExportsKeepToWhatATokenMaySee(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		other := w.Apply(strings.Replace(shop, "shop", "other", 1))
		order, run := w.Place("a w/code"), w.Claim("coder")
		period := func(as *client.Client) []string {
			return subjects(t, w, as.PeriodEvidence(ctx, w.Now(), time.Time{}, client.EvidenceOptions{Disclose: true}))
		}
		outsider := w.Token(client.TokenRoleOwner, "other")
		require.Equal(t, []string{other.ID}, period(outsider))
		require.Equal(t, "NOT_FOUND", Code(outsider.RunEvidence(ctx, run.ID, client.EvidenceOptions{})))
		require.Equal(t, "NOT_FOUND", Code(client.Collect(outsider.WorkOrderEvidence(ctx, order, client.EvidenceOptions{}))))

		require.Equal(t, map[domain.IDKind]int{domain.FactoryID: 1, domain.OrderID: 1, domain.CardID: 1, domain.RunID: 1}, kinds(period(w.Token(client.TokenRoleViewer, "shop"))))
		require.NotContains(t, kinds(period(w.Token(client.TokenRoleViewer))), domain.TokenID)
		require.NotContains(t, kinds(period(w.Person("ada", client.TokenRoleOperator).Client)), domain.UserID)
		require.Contains(t, kinds(period(w.Client)), domain.UserID)
		require.Contains(t, kinds(period(w.Client)), domain.TokenID)
	})
}

func TestTextsAreDisclosedOnlyOnRequestAndAsStored(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, odd := t.Context(), "\x00 \u2028 e\u0301 <&>"
		w.Remember("rules", "note"+odd)
		Must(w.CreateWorkOrder(ctx, client.WorkOrderCreateInput{
			Factory: "shop", Goal: "goal" + odd, Items: []client.WorkOrderItemInput{{Key: "a", Title: "title" + odd, Intake: "w/code"}},
		}))(t)
		run := w.Claim("coder")
		run.Ask("question" + odd)
		Must(w.ClarifyRun(ctx, client.RunMessageInput{RunID: run.ID, Message: "answer" + odd}))(t)

		require.Nil(t, Must(w.RunEvidence(ctx, run.ID, client.EvidenceOptions{}))(t).Disclosures)
		exports := w.PeriodEvidence(ctx, w.Now(), time.Time{}, client.EvidenceOptions{Disclose: true})
		require.Contains(t, subjects(t, w, exports), run.ID)
		var texts []string
		for _, export := range Must(client.Collect(exports))(t) {
			texts = slices.AppendSeq(texts, maps.Values(export.Disclosures))
		}
		for _, text := range []string{"note", "goal", "title", "question", "answer"} {
			require.Contains(t, texts, text+strings.Replace(odd, "\x00", "\uFFFD", 1))
		}
	})
}

func TestAQueryThatCouldMeanSomethingElseIsRefused(t *testing.T) {
	t.Parallel()
	server := Start(t, SQLite)
	const since = "since=2026-01-02T00:00:00Z"
	for _, query := range []string{
		"", "since=yesterday", "since=%zz", since + "&" + since, since + "&until=2026-01-01T00:00:00Z", since + "&until=",
		since + "&end=2026-01-03T00:00:00Z", since + "&disclose=yes", since + "&after=%00",
	} {
		response := Send(t, http.MethodGet, server.URL+"/api/v1/owner/evidence?"+query, "", http.Header{"Authorization": {"Bearer " + server.OwnerToken}})
		require.Equal(t, http.StatusBadRequest, response.Status, query)
	}
}
