package tickets_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/andon/andon/cmd/andon/internal/tickets"
	"github.com/andon/andon/internal/base/fault"
)

func sample(t *testing.T, name string) string {
	t.Helper()
	source, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(source)
}

func read(t *testing.T, text string) tickets.File {
	t.Helper()
	file, err := tickets.Read([]byte(text))
	require.NoError(t, err)
	return file
}

// lines words each ticket as "key: title", then its input, what it comes after, and whether it is closed.
func lines(file tickets.File) (all []string) {
	for _, ticket := range file.Tickets {
		line := strings.TrimSpace(fmt.Sprintf("%s: %s %s", ticket.Key, ticket.Title, ticket.Input))
		for _, link := range ticket.DependsOn {
			if line += " <" + link.Key; link.Closed {
				line += "(closed)"
			}
		}
		if ticket.Closed {
			line += " closed"
		}
		all = append(all, line)
	}
	return all
}

func TestTheSameTicketsReadAlikeHoweverTheyWereSaved(t *testing.T) {
	t.Parallel()
	plain := sample(t, "plain.csv")
	parted := func(by string) string {
		return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(plain, ", ", "\x01"), ",", by), "\x01", ", ")
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(parted("\t"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"as it is":               plain,
		"semicolons":             parted(";"),
		"tabs":                   parted("\t"),
		"bars":                   parted("|"),
		"a space after a comma":  parted(", "),
		"a declared separator":   "sep=~\n" + parted("~"),
		"a title row":            "Sprint 12: orders,,,\n,,,\n" + plain,
		"a title like a header":  "Summary\n\n" + plain,
		"empty rows":             strings.ReplaceAll(plain, "\npage", "\n\n,,,\n , ,\npage") + "\n,,,\n",
		"trailing empty columns": strings.NewReplacer("on\n", "on,,\n", ",api\n", ",api,,,\n").Replace(plain),
		"a fence and a rule":     "```csv\n" + strings.ReplaceAll(plain, "\npage", "\n---,---\npage") + "```\n",
		"a repeated header":      strings.ReplaceAll(plain, "\npage", "\nKey,Title,Description,Depends on\npage"),
		"a byte order mark":      "\uFEFF" + plain,
		"UTF-16":                 utf16,
		"CRLF":                   strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                     strings.ReplaceAll(plain, "\n", "\r"),
		"other letter cases":     strings.NewReplacer("key,title,description,depends on", "KEY,Title,DESCRIPTION,Depends_On", "api, page", "API, Page").Replace(plain),
		"keys parted by spaces":  strings.ReplaceAll(plain, "api, page", "#api and page"),
		"a title for a key":      strings.ReplaceAll(plain, ",api\n", ",add the orders API\n"),
		"a dash for no links":    strings.ReplaceAll(plain, `.",`+"\n", `.",-`+"\n"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.True(t, tickets.Holds("-", []byte(text)))
			require.Equal(t, []string{
				`api: Add the orders API {"description":"List orders, newest first.\nPage by \"after\"."}`,
				`page: Show orders in the café's shop {"description":"Use the API."} <api`,
				`docs: Describe both <api <page`,
			}, lines(read(t, text)))
		})
	}
}

func TestEachTrackersExportIsUnderstood(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"Jira": {sample(t, "jira.csv"), []string{
			`SHOP-1: Add the orders API {"description":"List orders.","issue_id":"10001","issue_type":"Story","labels":["backend","api"],"status":"To Do","status_category":"To Do"} <SHOP-4 <SHOP-4`,
			`SHOP-2: Show orders {"description":"Use the API.","issue_id":"10002","issue_type":"Story","labels":["web"],"status":"In Progress","status_category":"In Progress"} <SHOP-1`,
			`SHOP-3: Describe both {"issue_id":"10003","issue_type":"Task","status":"To Do","status_category":"To Do"} <SHOP-1 <SHOP-2`,
			`SHOP-4: Choose a database {"issue_id":"10004","issue_type":"Task","status":"Accepted","status_category":"Done"} closed`,
		}},
		"gh": {sample(t, "issues.json"), []string{
			`3: Describe both {"description":"Both.\n\nDepends on #1 and #2","id":"I_kwDOa","state":"OPEN"} <1 <2`,
			`2: Show orders {"id":"I_kwDOb","labels":[{"name":"web"}],"state":"OPEN"} <1 <9(closed)`,
			`1: Add the orders API {"description":"See #3.","id":"I_kwDOc","state":"CLOSED"} closed`,
		}},
		"gh, with no issues": {"[]\n", nil},
		"Linear": {"ID,Title,Status,Completed,Blocked by\nENG-1,A,Live,2026-05-23T16:06:19Z,\nENG-2,B,Todo,,\"ENG-1, eng-3\"\nENG-3,C,Canceled,,\n", []string{
			`ENG-1: A {"completed":"2026-05-23T16:06:19Z","status":"Live"} closed`, `ENG-2: B {"status":"Todo"} <ENG-1 <ENG-3`, `ENG-3: C {"status":"Canceled"} closed`,
		}},
		"GitLab": {"Title,Description,Issue ID,State\nA,Blocked by: #8,7,Open\nB,,8,Closed\n", []string{
			`7: A {"description":"Blocked by: #8","state":"Open"} <8`, `8: B {"state":"Closed"} closed`,
		}},
		"keys in a description": {"key,title,body\nK-1,A,Depends on utf-8\nK-2,B,blocked by k-1 and J-9\n", []string{
			`K-1: A {"description":"Depends on utf-8"}`, `K-2: B {"description":"blocked by k-1 and J-9"} <K-1 <J-9`,
		}},
		"Azure DevOps, as a tree": {"ID,Title 1,Title 2,State\n\"41\",\"A\",,\"New\"\n\"42\",,\"B\",\"Removed\"\n", []string{
			`41: A {"state":"New"}`, `42: B {"state":"Removed"} closed`,
		}},
		"GitHub Projects": {"Title\tURL\nSay \"hi\", once\thttps://github.com/acme/shop/issues/12\nA draft\t\n", []string{
			`12: Say "hi", once {"url":"https://github.com/acme/shop/issues/12"}`, `a-draft: A draft`,
		}},
		"only titles": {"Title\nFix it, then test; twice\nSupport C\nSupport C#\n", []string{
			`fix-it-then-test-twice-ac308d: Fix it, then test; twice`, `support-c: Support C`, `support-c-a5d07d: Support C#`,
		}},
		"numbers as a spreadsheet writes them": {"#,Task,After\n1.0,A,\n#2,B,1\n3,C,\"1,2\"\n", []string{`1: A`, `2: B <1`, `3: C <1 <2`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.Equal(t, c.want, lines(read(t, c.text)))
		})
	}
}

func TestEveryDependencyOfAListIsKept(t *testing.T) {
	t.Parallel()
	addresses := strings.NewReplacer("@", "https://github.com/acme/shop/issues/")
	for _, cells := range []string{
		`"@1, @2",`, `"@1,@2",`, `@1;#2,`, "\"@1\n@2\",", `@1 @2,`, `"@1#issuecomment-7, @2/the-title",`,
		`,Depends on @1 and @2`, `@1,Blocked by #2`,
		",\"Depends on:\n* #1\n* #2\n\nSee also:\n* #9\"",
		",\"## Depends on\n\n- [ ] #1 The API\n- [x] @2\nSee #9\"",
		",\"**Blocked by:**\n1. #1\n2. #2\"",
		",\"- Depends on #1 and #2\n- #9 is related\"",
	} {
		file := read(t, "key,title,depends on,body\n1,A\n2,B\n3,C,"+addresses.Replace(cells))
		require.Equal(t, []tickets.Link{{Key: "1"}, {Key: "2"}}, file.Tickets[2].DependsOn, cells)
	}
}

func TestWhatMightHaveBeenMeantIsNeverDroppedInSilence(t *testing.T) {
	t.Parallel()
	require.Equal(t, []string{
		"Row 1 is above the header, and is no ticket: Sprint 12",
		`The column "Dependz on" is not read as dependencies. If it holds some, name it "depends on" or "blocks".`,
		`a blocks "z", which is not in the file.`,
	}, read(t, "Sprint 12\nkey,title,Dependz on,blocks\na,A,b,z\nb,B,,\n").Notes)
}

func TestAKeyThatIsMadeFromATitleHoldsNoSecret(t *testing.T) {
	t.Parallel()
	token := "ghp_" + strings.Repeat("aB3dE5gH7jK9", 3)
	require.NotContains(t, read(t, "title\nDrop "+token+"\n").Tickets[0].Key, "ab3de5")
}

func TestAFaultyFileIsRefusedWithTheCauseAndTheRow(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"":                                     "the file is empty",
		"PK\x03\x04\x14\x00":                   "a workbook such as .xlsx",
		"a,Add it\nb,Test it\n":                "no row names a column of titles",
		"key,type\na,Bug\nb,Task\nc,Bug\n":     "no row names a column of titles",
		"key,title\na,A\nb,caf\xe9\n":          "3:1: the byte 0xE9 is not valid UTF-8",
		"key,title\na,\"A\n\nA\"\n\n#A,B\n":    `6:1: row 4: "A" is already the key of row 2`,
		"title\nFix it\nfix  it\n":             `3:1: row 3: "fix-it" is already the key of row 2`,
		"Plan\nkey,title\na,A\nb,\n":           "4:1: row 4: has no title",
		"key,title\na,Fix it, then test\n":     "2:1: row 2: has 3 cells and the header names 2",
		"key,title\na,\"A\nb,B\n":              "2:1: row 2: a quote is not closed",
		"key,title,body\na,5\" disk,\"A\nb,B,": "2:1: row 2: a quote is not closed",
		"[{\"title\":\"A\"},\n{\"number\":2}]": "2:1: entry 2: has no title",
		"[{\"title\":\"A\"},\n{\"title\":\"B":  "2:1: entry 2: is not a whole JSON object",
		`[{"title":"A"}`:                       "the list is cut off",
	} {
		_, err := tickets.Read([]byte(text))
		require.ErrorContains(t, err, want, "%q", text)
	}
	_, err := tickets.Read(make([]byte, tickets.MaxBytes+1))
	require.True(t, fault.Is(err, fault.LimitExceeded), err)
}

func TestAnOrderInYAMLOrJSONIsNotTakenForTickets(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"factory: acme\n", "# The title, and a key\n---\ngoal: x\n", "\uFEFF{\"factory\": \"acme\"}", "goal: |\n  title\nitems: []\n",
	} {
		require.False(t, tickets.Holds("-", []byte(text)), "%q", text)
	}
	require.True(t, tickets.Holds("-", []byte("Sprint: 12\nkey,title\na,A\n")))
	require.True(t, tickets.Holds("issues.json", []byte("[]")))
	require.False(t, tickets.Holds("order.YML", []byte("title\n")))
}
