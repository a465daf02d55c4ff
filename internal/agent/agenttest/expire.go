package agenttest

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
)

var permitLife = regexp.MustCompile(`"startWithinMs":\d+`)

// ExpirePermit is for a [Proxy]. It leaves the permit in an answer no time to be used.
func ExpirePermit(answer *http.Response) error {
	body, err := io.ReadAll(answer.Body)
	err = errors.Join(err, answer.Body.Close())
	answer.Body = io.NopCloser(bytes.NewReader(permitLife.ReplaceAll(body, []byte(`"startWithinMs":0`))))
	answer.Header.Del("Content-Length")
	return err
}
