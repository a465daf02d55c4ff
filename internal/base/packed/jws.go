// Package packed stores a signed event in under half of its length, and gives back the very bytes that were signed.
package packed

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"encoding/base64"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// JWS is in its compact form: header, payload and signature. It is stored in two parts, of which the first
// is the header and the payload, compressed, and the second the signature. One with three parts is stored as it is.
type JWS string

// Only wrong options make these fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderDictRaw(dictionaryID, []byte(dictionary)),
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<14))
		return encoder
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderDictRaw(dictionaryID, []byte(dictionary)), zstd.WithDecoderMaxMemory(maxLength))
		return decoder
	})
)

// maxLength bounds what a damaged row can grow to. A longer event is stored as it is.
const maxLength = 1 << 20

var encoding = base64.RawURLEncoding

// Value implements [driver.Valuer]. What would not come back exactly is left as it is.
func (j JWS) Value() (driver.Value, error) {
	parts := strings.Split(string(j), ".")
	if len(parts) != 3 || len(j) > maxLength {
		return string(j), nil
	}
	header, _ := encoding.DecodeString(parts[0]) // The comparison below finds what did not decode.
	signed, _ := encoding.AppendDecode(append(header, '\n'), []byte(parts[1]))
	if join(signed, parts[2]) != j {
		return string(j), nil
	}
	return encoding.EncodeToString(encoder().EncodeAll(signed, nil)) + "." + parts[2], nil
}

// Scan implements [sql.Scanner]. A damaged value is left as it is, for the verifier to name.
func (j *JWS) Scan(value any) error {
	var stored sql.NullString
	err := stored.Scan(value)
	*j = JWS(stored.String)
	if first, signature, ok := strings.Cut(stored.String, "."); ok && !strings.Contains(signature, ".") {
		compressed, damaged := encoding.DecodeString(first)
		if signed, err := decoder().DecodeAll(compressed, nil); err == nil && damaged == nil {
			*j = join(signed, signature)
		}
	}
	return err
}

func join(signed []byte, signature string) JWS {
	header, payload, _ := bytes.Cut(signed, []byte{'\n'})
	return JWS(encoding.EncodeToString(header) + "." + encoding.EncodeToString(payload) + "." + signature)
}
