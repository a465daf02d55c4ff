package packed_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/packed"
)

func compact(header, payload string) packed.JWS {
	encode := base64.RawURLEncoding.EncodeToString
	return packed.JWS(encode([]byte(header)) + "." + encode([]byte(payload)) + "." + strings.Repeat("s", 86))
}

var receipt = compact(`{"alg":"EdDSA","kid":"i4PYzrK0iXySUAoMK8UGmCZ53QkYT41Puukz9vqbTH0"}`,
	`{"v":1,"subject":"run_01a2e18d5b557c4aae3e782513010ba5","seq":163,"prev":"LhQjJUvZMXKbQ2bhEunKfsiUXAMltMmsWJWpwrQDrS8",`+
		`"type":"receipt.recorded","at":"2027-01-04T16:34:28.300211Z","actor":"token_01a2e18d4e9375d999833a7617b7c906","data":{`+
		`"actionDigest":"20cbea8094a64ccd56e9ad40f76a2781452fb0e736d3b660fd3cca9d2cd3d16a","author":"run_01a2e18d5b557c4aae3e782513010ba5",`+
		`"contradicts":false,"noteDigest":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855","outcome":"SUCCEEDED",`+
		`"permitId":"permit_01a2e18d5f4870658638f1d999af0ebe","referenceDigest":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",`+
		`"resultDigest":"55d8a35c3821901df83b215aa377ebdbb74d1dbcc5566b0470eca1c81ddd30b6","source":"EXECUTOR","status":"SUCCEEDED"}}`)

var withFirstDictionary = "KLUv_UEAATMCJQkA4tM7IzDLtAFjyXbbpunQJSEGFPGFzKx1fJ45KmhJcnPLfCgoKKhA7bn_r-ypezCXSu9mfs9fXy33d7jWOseafFl8zaaJ7eN17Jmhw4yutfYa2TbjzsVUdK2__9I3" +
	"995-zG7f710wPSZWylZyvWKqdw02_3uqnWrJHPSXqbO95Ut7uV3WWnte26BSTZkLwFJCbaLVoRKhiViJNS4C0MVh4bF4YCxPA8KjgEQUTHQSMgMTT5A7kEeiiRYH0MRgW9l5aq5yYgsu" +
	"dE69xez8TGFyWeBwBk3bVDIZhipHpAItSwIsBBFzHgVF1HiAUNK5bCIMRQkPAECMhRkTppJaZlxYuBQKdDZAw2AAQBSeAZpYhBm2YFg0XkNCdMm0U2REHsFCzZSwBg" + "." + strings.Repeat("s", 86)

func read(t *testing.T, stored any) (jws packed.JWS) {
	t.Helper()
	require.NoError(t, jws.Scan(stored))
	return jws
}

func TestAnEventIsStoredInUnderHalfOfItsLength(t *testing.T) {
	stored, err := receipt.Value()
	require.NoError(t, err)
	require.Less(t, len(stored.(string)), len(receipt)/2)
	require.Equal(t, receipt, read(t, stored))
}

func TestWhatEarlierReleasesStoredIsRead(t *testing.T) {
	require.Equal(t, receipt, read(t, []byte(receipt)), "as it was signed")
	require.Equal(t, receipt, read(t, withFirstDictionary), "with the first dictionary")
}

func TestADamagedEventIsLeftForTheVerifier(t *testing.T) {
	require.Equal(t, packed.JWS("KLUv.c2ln"), read(t, "KLUv.c2ln"))
}

func FuzzWhatIsStoredComesBackExactly(f *testing.F) {
	for _, seed := range []packed.JWS{receipt, "..", "a.b.c", "e30=.e30.x", "e3\n0.e30.x", compact("{\n}", "{}"), compact("", "\n")} {
		f.Add(string(seed))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Count(text, ".") == 1 { // No JWS has the stored form's two parts.
			read(t, text)
			return
		}
		stored, err := packed.JWS(text).Value()
		require.NoError(t, err)
		require.Equal(t, packed.JWS(text), read(t, stored))
	})
}
