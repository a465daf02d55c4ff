package llm

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/andon/andon/internal/base/document"
)

const (
	maxReplyBytes = 8 << 20
	maxErrorBytes = 64 << 10
)

var errTimedOut = errors.New("the provider's timeout passed")

// exchange is one request and its response. It is the SDKs' HTTP client, so that they can
// neither read without bound nor reword an error.
type exchange struct {
	*endpoint
	// connected is false only while no byte of the request can have been sent.
	connected atomic.Bool
	// errorStatus means that the answer was an HTTP status other than success.
	errorStatus bool
	body        io.Closer
}

func (x *exchange) target() Target {
	address := *x.address
	address.User = nil
	return Target{
		API: x.API, BaseURL: strings.TrimRight(address.String(), "/"), Host: strings.ToLower(address.Hostname()),
		Key: x.key, Timeout: x.Timeout, Stream: x.Stream, Client: x,
	}
}

// run gives send the provider's timeout, and survives a panic in an SDK.
func (x *exchange) run(ctx context.Context, send func(context.Context) *Failure) (failure *Failure) {
	ctx, cancel := context.WithTimeoutCause(ctx, x.Timeout, errTimedOut)
	defer cancel()
	defer func() {
		if x.body != nil {
			_ = x.body.Close() // Whatever was needed has been read.
		}
		if cause := recover(); cause != nil {
			failure = failf(Retryable, "could not be called").quoting(fmt.Sprint(cause))
		}
	}()
	return send(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { x.connected.Store(true) },
	}))
}

// Do sends an SDK's request. A status other than success comes back as a [*Failure].
func (x *exchange) Do(request *http.Request) (*http.Response, error) {
	if user := x.address.User; user != nil && x.key == "" {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := x.client.Do(request)
	if err != nil {
		return nil, err
	}
	x.body = response.Body
	if response.StatusCode/100 == 2 {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
		return response, nil
	}
	x.errorStatus = true
	x.limiter.pauseAsAsked(response.Header)
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxErrorBytes))
	if err != nil {
		// The status says enough, and part of a body could end in part of a key.
		body = nil
	}
	return nil, providerError(response.StatusCode, body)
}

// sendFailure explains an error that came in place of a successful response.
func (x *exchange) sendFailure(ctx context.Context, err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if failure := x.interrupted(ctx); failure != nil {
		return failure
	}
	// The URL is left out, since its path may hold a credential.
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return failf(Misconfigured, "could not be reached securely").quoting(err.Error()).withRemedy(checkURL)
	}
	checkServer := remedy("check that it is running at " + x.address.Host + ", or correct its baseUrl")
	return failf(Retryable, "gave no answer").quoting(err.Error()).withRemedy(checkServer)
}

// interrupted returns nil while the call's context is alive.
func (x *exchange) interrupted(ctx context.Context) *Failure {
	switch {
	case ctx.Err() == nil:
		return nil
	case errors.Is(context.Cause(ctx), errTimedOut):
		return failf(Retryable, "did not finish within %s", document.FormatDuration(x.Timeout)).withRemedy(raiseTimeout)
	default:
		return failf(Retryable, "had not finished when the call was cancelled")
	}
}

// readFailure explains an error in reading the body of a successful response.
func (x *exchange) readFailure(ctx context.Context, err error) *Failure {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return failf(Incomplete, "sent a reply of more than %d MiB", maxReplyBytes>>20)
	}
	if failure := x.interrupted(ctx); failure != nil {
		return failure
	}
	return unfinished().quoting(err.Error())
}

// read goes by what came, and not by what was asked for: an error may come whole in place of a stream.
func (x *exchange) read(ctx context.Context, response *http.Response, reply *Reply) *Failure {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if mediaType == "text/event-stream" || x.Stream && mediaType != "application/json" {
		return x.readEvents(ctx, response, reply)
	}
	return x.readAll(ctx, response, func(body []byte) *Failure { return x.format.readWhole(body, reply) })
}

func (x *exchange) readAll(ctx context.Context, response *http.Response, read func(body []byte) *Failure) *Failure {
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return x.readFailure(ctx, err)
	}
	return read(body)
}

func (x *exchange) readEvents(ctx context.Context, response *http.Response, reply *Reply) *Failure {
	var received bytes.Buffer
	var readErr error
	events := 0
	failure := x.format.readStream(func(yield func([]byte) bool) {
		for data, err := range x.sdks.Events(io.TeeReader(response.Body, &received)) {
			data, readErr = bytes.TrimSpace(data), err
			if events++; len(data) > 0 && !yield(data) {
				return
			}
		}
	}, reply)
	if readErr != nil {
		return x.readFailure(ctx, readErr)
	}
	// Some builds of llama.cpp report errors in a field of their own, which decoders skip.
	for line := range bytes.Lines(received.Bytes()) {
		if detail, ok := bytes.CutPrefix(line, []byte("error:")); ok {
			return providerError(http.StatusOK, detail)
		}
	}
	if events == 0 && !bytes.Contains(received.Bytes(), []byte("data:")) {
		return notAReply(received.Bytes())
	}
	return failure
}
