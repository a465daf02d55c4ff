package chain_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

const payment = `{"action":"pay","arguments":{"to":"` + "\u202E" + `bob"}}`

// keyOf is the same in every process, as the fuzzer's workers need.
func keyOf(kid string) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed([]byte(chain.Digest(kid))[:ed25519.SeedSize])
}

func trusted() chain.Keys {
	return chain.Keys{"ours": ed25519.PublicKey(keyOf("ours")[ed25519.SeedSize:])}
}

func encode[T any](t testing.TB, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func sign[T any](t testing.TB, kid string, options *jose.SignerOptions, payload T) string {
	t.Helper()
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: jose.JSONWebKey{Key: keyOf(kid), KeyID: kid}}, options)
	require.NoError(t, err)
	jws, err := signer.Sign([]byte(encode(t, payload)))
	require.NoError(t, err)
	compact, err := jws.CompactSerialize()
	require.NoError(t, err)
	return compact
}

// history is the first count of five events, in which an actor pays.
func history(t testing.TB, kid, subject, actor string, count int) chain.Export {
	t.Helper()
	export, link := chain.Export{Disclosures: map[string]string{chain.Digest(payment): payment}}, ""
	data := map[string]string{"permitId": "p", "action": "pay\x1b[2J\nok", "effect": "TRANSACTION", "actionDigest": chain.Digest(payment)}
	for i, kind := range []string{"run.started", "permit.issued", "permit.claimed", "dispatch.overdue", "run.stopped"}[:count] {
		jws := sign(t, kid, nil, chain.Event[map[string]string]{V: 1, Subject: subject, Seq: i + 1, Prev: link, Type: kind, Actor: actor, Data: data})
		export.Events, link = append(export.Events, jws), chain.Link(jws)
	}
	export.Head = sign(t, kid, new(jose.SignerOptions).WithType(chain.HeadType), chain.Head{V: 1, Subject: subject, Count: count, Last: link})
	return export
}

func sound(t testing.TB) chain.Export { return history(t, "ours", "run_a", "ada", 5) }

func TestAFlawIsNamedWithItsSubjectAndFirstEvent(t *testing.T) {
	t.Parallel()
	good, fork := sound(t), history(t, "ours", "run_a", "eve", 5)
	other, untrusted := history(t, "ours", "run_b", "ada", 5), history(t, "theirs", "run_a", "ada", 5)
	e := good.Events
	events := func(list ...string) chain.Export { return chain.Export{Events: list, Head: good.Head} }
	head := func(jws string) chain.Export { return chain.Export{Events: e, Head: jws} }
	disclose := func(digest, text string) chain.Export {
		return chain.Export{Events: e, Head: good.Head, Disclosures: map[string]string{digest: text}}
	}
	part := func(jws string, i int, replacement string) string {
		return strings.Join(slices.Replace(strings.Split(jws, "."), i, i+1, base64.RawURLEncoding.EncodeToString([]byte(replacement))), ".")
	}
	respelt := e[1][:len(e[1])-1] + string(e[1][len(e[1])-1]+1) // The last character has four spare bits.

	for want, export := range map[string]chain.Export{
		"event 2 was changed: its signature does not match":       events(e[0], part(e[1], 1, `{"v":1}`), e[2], e[3], e[4]),
		"event 2 was changed: it is not a well-formed JWS":        events(e[0], respelt, e[2], e[3], e[4]),
		`event 2 was changed: its algorithm is "none"`:            events(e[0], part(e[1], 0, `{"alg":"none"}`), e[2], e[3], e[4]),
		`event 1 was changed: its algorithm is "HS256"`:           events(part(e[0], 0, `{"alg":"HS256","kid":"ours"}`)),
		"event 3 was changed: it continues another history":       events(e[0], e[1], fork.Events[2], e[3], e[4]),
		"event 1 was changed: it belongs to run_b":                events(other.Events[0], e[1], e[2], e[3], e[4]),
		"event 5 was changed: it is not the last event":           head(fork.Head),
		"event 1 was removed: the chain goes on with event 2":     events(e[1:]...),
		"event 3 was removed: the chain goes on with event 4":     events(e[0], e[1], e[3], e[4]),
		"event 4 was removed: the head counts 5":                  events(e[:3]...),
		"event 1 was removed: the head counts 5":                  events(),
		"event 3 was added: it is a second event 2":               events(e[0], e[1], e[1], e[2], e[3], e[4]),
		"event 2 was added: it belongs to run_b":                  events(e[0], other.Events[1], e[1], e[2], e[3], e[4]),
		"event 2 was added: its key":                              events(e[0], untrusted.Events[1], e[1], e[2], e[3], e[4]),
		"event 6 was added: it was signed as another kind":        events(append(slices.Clone(e), good.Head)...),
		"event 5 was added: the head counts only 4":               head(history(t, "ours", "run_a", "ada", 4).Head),
		"event 2 was reordered: event 3 (permit.claimed)":         events(e[0], e[2], e[1], e[3], e[4]),
		`event 1 cannot be checked: its key "theirs" is not in`:   events(untrusted.Events...),
		"event 1 cannot be checked: its format is 2":              events(sign(t, "ours", nil, chain.Event[int]{V: 2})),
		"the end of the chain: it is missing":                     head(""),
		"the end of the chain: it was signed as another kind":     head(e[4]),
		"the end of the chain: its key":                           head(untrusted.Head),
		"the head belongs to run_b":                               head(other.Head),
		"text disclosed for event 1 (run.started) does not match": disclose(chain.Digest(payment), payment+" "),
		"no event refers to the disclosure":                       disclose(chain.Digest("x"), "x"),
	} {
		report := export.Verify(trusted())
		streamed, err := chain.Verify(strings.NewReader(encode(t, export)), trusted())
		require.NoError(t, err)
		require.Equal(t, []chain.Report{report}, streamed)
		require.Contains(t, report.Text(), want)
		require.True(t, strings.HasPrefix(report.Text(), "FAIL run_a: "), report.Text())
		require.Empty(t, report.Effects, want)
	}
}

func TestAClaimWithNoReceiptIsAnUnknownEffectAndIsHarmlessToATerminal(t *testing.T) {
	t.Parallel()
	text := sound(t).Verify(trusted()).Text()
	require.Contains(t, text, "approved by no person\n")
	require.Contains(t, text, "result   UNKNOWN\n")
	require.NotRegexp(t, "\x1b|\u202E|\nok", text)
	require.Empty(t, history(t, "ours", "run_a", "ada", 2).Verify(trusted()).Effects, "a permit that was never claimed did nothing")
}

func TestAFileMayHaveBeenThroughAnEditor(t *testing.T) {
	t.Parallel()
	a, b := encode(t, sound(t)), encode(t, history(t, "ours", "run_b", "ada", 5))
	pretty, err := json.MarshalIndent(sound(t), "", "  ")
	require.NoError(t, err)
	for file, subjects := range map[string]int{a: 1, "\uFEFF" + a + "\r\n\r\n" + b + "\r\n": 2, string(pretty): 1} {
		reports, err := chain.Verify(strings.NewReader(file), trusted())
		require.NoError(t, err)
		require.Len(t, reports, subjects)
		for _, report := range reports {
			require.Nil(t, report.Flaw)
		}
	}
}

func TestAFileThatIsNotWholeExportsIsRefused(t *testing.T) {
	t.Parallel()
	a := encode(t, sound(t))
	for file, want := range map[string]string{
		"": "it is empty", "\uFEFF \r\n": "it is empty", a + "\n" + a[:100]: "export 2 cannot be read", a + "\n{": "export 2 cannot be read",
		`{"events":[],` + a[1:]: "duplicate", `{"approved":true,` + a[1:]: "unknown", "[]": "export 1 cannot be read",
	} {
		_, err := chain.Verify(strings.NewReader(file), trusted())
		require.ErrorContains(t, err, want)
	}
	reports, err := chain.Verify(strings.NewReader(a+a+"null"), trusted())
	require.NoError(t, err)
	require.Equal(t, chain.Repeated, reports[1].Flaw.Kind)
	require.Equal(t, chain.BadHead, reports[2].Flaw.Kind)
}

func TestAFileThatIsCutAnywhereIsRefused(t *testing.T) {
	t.Parallel()
	whole, cut := encode(t, history(t, "ours", "run_a", "ada", 0)), `{"events":["a","b"],"head":"c","disclosures":{"d":"e"}}`
	for i := 1; i < len(cut); i++ {
		_, err := chain.Verify(strings.NewReader(whole+cut[:i]), trusted())
		require.ErrorContains(t, err, "export 2 cannot be read", cut[:i])
	}
}

func TestAnExportsPartsMayComeInAnyOrder(t *testing.T) {
	t.Parallel()
	e := sound(t)
	file := `{"disclosures":` + encode(t, e.Disclosures) + `,"head":` + encode(t, e.Head) + `,"events":` + encode(t, e.Events) + `}`
	reports, err := chain.Verify(strings.NewReader(file), trusted())
	require.NoError(t, err)
	require.Equal(t, []chain.Report{e.Verify(trusted())}, reports)
	require.Contains(t, string(reports[0].Effects[0].Arguments), "bob")
}

// onRead is an empty file that says when it is reached.
type onRead func()

func (reached onRead) Read([]byte) (int, error) {
	reached()
	return 0, io.EOF
}

// It is not parallel, since it weighs the heap.
func TestVerifyingKeepsNoEventInMemory(t *testing.T) {
	var events []string
	link := ""
	for i := range 200 {
		jws := sign(t, "ours", nil, chain.Event[map[string]string]{V: 1, Subject: "run_a", Seq: i + 1, Prev: link, Data: map[string]string{"padding": strings.Repeat("x", 20_000)}})
		events, link = append(events, jws), chain.Link(jws)
	}
	head := sign(t, "ours", new(jose.SignerOptions).WithType(chain.HeadType), chain.Head{V: 1, Subject: "run_a", Count: len(events), Last: link})
	start := `{"events":` + encode(t, events) + `,"head":"` + head + `"`

	var heaps []int
	weigh := onRead(func() {
		var memory runtime.MemStats
		runtime.GC()
		runtime.GC() // Pools last for one more cycle.
		runtime.ReadMemStats(&memory)
		heaps = append(heaps, int(memory.HeapAlloc))
	})
	reports, err := chain.Verify(io.MultiReader(weigh, strings.NewReader(start), weigh, strings.NewReader("}")), trusted())
	require.NoError(t, err)
	require.Equal(t, 200, reports[0].Events)
	require.Less(t, heaps[1]-heaps[0], len(start)/10)
	runtime.KeepAlive(start)
}

func TestAKeySetMustHoldAPublicKey(t *testing.T) {
	t.Parallel()
	set := jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: trusted()["ours"], KeyID: "ours"}}}
	keys, err := chain.ReadKeys(strings.NewReader("\uFEFF" + encode(t, set)))
	require.NoError(t, err)
	require.Equal(t, trusted(), keys)
	for _, file := range []string{"", "{}", `{"keys":[{"kty":"oct","k":"AAAA"}]}`} {
		_, err := chain.ReadKeys(strings.NewReader(file))
		require.Error(t, err, file)
	}
}

func FuzzOnlyWhatWasSignedVerifies(f *testing.F) {
	good, keys := sound(f), trusted()
	want := good.Verify(keys)
	for _, seed := range []string{encode(f, good), "\uFEFF{}\r\nnull", `{"events":["..","e30.e30."],"head":"e30..","disclosures":{"":""}}`} {
		f.Add(seed, uint8(1), good.Events[1])
		f.Add(seed, uint8(0), good.Head)
	}
	f.Fuzz(func(t *testing.T, file string, place uint8, jws string) {
		reports, _ := chain.Verify(strings.NewReader(file), keys)
		for _, report := range reports {
			require.Equal(t, plaintext.Block(report.Text()), report.Text())
			if report.Flaw == nil {
				require.Equal(t, []int{want.Events, len(want.Effects)}, []int{report.Events, len(report.Effects)})
				require.Contains(t, []string{"", string(want.Effects[0].Arguments)}, string(report.Effects[0].Arguments))
			}
		}

		changed, i := chain.Export{Events: slices.Clone(good.Events), Head: good.Head}, int(place)%len(good.Events)
		changed.Events[i] = jws
		if flaw := changed.Verify(keys).Flaw; jws != good.Events[i] {
			require.NotNil(t, flaw)
			require.Equal(t, i+1, flaw.Event)
		}
	})
}
