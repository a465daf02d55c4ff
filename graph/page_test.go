package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
)

type cardPage struct {
	TotalCount int
	PageInfo   struct {
		HasPreviousPage, HasNextPage bool
		StartCursor, EndCursor       string
	}
	Edges []struct {
		Cursor string
		Node   struct{ Title string }
	}
}

func readCards(t *testing.T, w *World, arguments string) cardPage {
	t.Helper()
	var data struct{ Cards cardPage }
	require.NoError(t, w.Do(t.Context(), `{ cards`+arguments+` {
		totalCount pageInfo { hasPreviousPage hasNextPage startCursor endCursor } edges { cursor node { title } } } }`, nil, &data))
	return data.Cards
}

// String shows the titles, with "…" on each side that has more.
func (p cardPage) String() string {
	var words []string
	if p.PageInfo.HasPreviousPage {
		words = append(words, "…")
	}
	for _, edge := range p.Edges {
		words = append(words, edge.Node.Title)
	}
	if p.PageInfo.HasNextPage {
		words = append(words, "…")
	}
	return strings.Join(words, " ")
}

func TestPagesRunBothWaysInOrderOfCreation(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place(items(5)...)
		all := readCards(t, w, "")
		require.Equal(t, "k5 k4 k3 k2 k1", all.String())
		at := func(i int) string { return `"` + all.Edges[i].Cursor + `"` }

		for arguments, want := range map[string]string{
			"first: 2":                              "k5 k4 …",
			"first: 5":                              "k5 k4 k3 k2 k1",
			"first: 0":                              "…",
			"first: 2, after: " + at(1):             "… k3 k2 …",
			"first: 2, after: " + at(2):             "… k2 k1",
			"after: " + at(4):                       "…",
			"last: 2":                               "… k2 k1",
			"last: 2, before: " + at(3):             "… k4 k3 …",
			"last: 2, before: " + at(2):             "k5 k4 …",
			"after: " + at(0) + " before: " + at(3): "… k4 k3 …",
			"first: null, after: null":              "k5 k4 k3 k2 k1",
		} {
			page := readCards(t, w, "("+arguments+")")
			require.Equal(t, want, page.String(), arguments)
			require.Equal(t, 5, page.TotalCount, arguments)
			if len(page.Edges) > 0 {
				require.Equal(t, page.Edges[0].Cursor, page.PageInfo.StartCursor)
				require.Equal(t, page.Edges[len(page.Edges)-1].Cursor, page.PageInfo.EndCursor)
			}
		}

		Must(w.DeleteCards(t.Context(), w.Claim("writer").Card.ID))(t)
		require.Equal(t, "… k4 …", readCards(t, w, "(first: 1, after: "+at(0)+")").String(), "a cursor outlives its node")
		require.Equal(t, 4, readCards(t, w, "").TotalCount)
	})
}

func TestAPageHasFiftyNodesByDefaultAndFiveHundredAtMost(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place(items(501)...)
		require.Len(t, readCards(t, w, "").Edges, 50)
		page := readCards(t, w, "(first: 500)")
		require.Len(t, page.Edges, 500)
		for i, edge := range page.Edges {
			require.Equal(t, fmt.Sprint("k", 501-i), edge.Node.Title)
		}
		require.Equal(t, "LIMIT_EXCEEDED", Code(ask(t, w.Client, `{ cards(last: 501) { totalCount } }`, "")))
	})
}

func TestACursorBelongsToOneKindOfList(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a docs/write")
		cursor := readCards(t, w, "").PageInfo.EndCursor
		for _, side := range []string{"after", "before"} {
			require.Equal(t, "INVALID_INPUT", Code(ask(t, w.Client, fmt.Sprintf(`{ runs(%s: %q) { totalCount } }`, side, cursor), "")))
		}
	})
}

func TestFiltersNarrowNodesAndCounts(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a docs/write", "b docs/write")
		second := w.Place("c docs/write")
		w.Claim("writer")
		for filter, want := range map[string]string{
			`status: [QUEUED]`:              "b c",
			`status: RUNNING`:               "a",
			`status: []`:                    "",
			`workOrderId: "` + second + `"`: "c",
			`factory: "shop", status: null`: "a b c",
			`factory: "elsewhere"`:          "",
		} {
			page := readCards(t, w, "(filter: {"+filter+"})")
			require.Equal(t, want, page.String(), filter)
			require.Len(t, page.Edges, page.TotalCount, filter)
		}
	})
}
