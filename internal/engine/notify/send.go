package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"
)

// outcome is how one try went.
type outcome struct {
	// failure is empty for a success. It is in Andon's own words, since a library's error
	// and a receiver's answer may both repeat the URL.
	failure    string
	retryAfter time.Duration
	// gone means that the receiver asked not to be tried again.
	gone bool
}

func (r *Receiver) send(ctx context.Context, m message) outcome {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	// The receiver checks the signature's time against a real clock.
	header, body, renderErr := r.render(m, time.Now())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url.String(), bytes.NewReader(body))
	if renderErr != nil || err != nil {
		return outcome{failure: "the request could not be made"}
	}
	request.Header, request.Close = header, true
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return outcome{failure: describe(err)}
	}
	defer func() { _ = response.Body.Close() }()

	status := response.StatusCode
	answered := fmt.Sprintf("it answered %d %s", status, http.StatusText(status))
	switch status / 100 {
	case 2:
		return outcome{}
	case 3:
		return outcome{failure: answered + ", and redirects are not followed"}
	}
	return outcome{failure: answered, retryAfter: min(retryAfter(response.Header), lastRetry), gone: status == http.StatusGone}
}

// retryAfter reads the header of that name, as seconds or as a date. Anything else counts as none.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	until, err := http.ParseTime(value)
	if err != nil {
		seconds, _ := strconv.ParseUint(value, 10, 31) // One that is too large reads as the largest.
		return time.Duration(seconds) * time.Second
	}
	// The date is by the receiver's clock, which may differ from ours.
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return until.Sub(now)
	}
	return time.Until(until)
}

func describe(err error) string {
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case unknownHost:
		return "its host name could not be looked up"
	case untrusted:
		return "its TLS certificate is not trusted"
	case errors.Is(err, context.DeadlineExceeded):
		return "it did not answer in time"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "it refused the connection"
	default:
		return "the connection failed"
	}
}
