package llm

import (
	"context"
	"io"
	"iter"
	"net/http"
	"time"
)

// SDKs write the providers' requests. Package sdk has the official ones, which take longer to
// compile than all of Andon, so only the code that makes a [Catalog] imports it.
type SDKs interface {
	// Send and ListModels make one request, and return its response with the body unread.
	Send(ctx context.Context, to Target, request Request) (*http.Response, error)
	ListModels(ctx context.Context, to Target) (*http.Response, error)
	// Events yields the data of each server-sent event, and then any error that ended the stream.
	Events(stream io.Reader) iter.Seq2[[]byte, error]
}

// Target is where and how an SDK sends one request.
type Target struct {
	API API
	// BaseURL has no user, password or final slash. Host is its host's name, in lower case.
	BaseURL, Host string
	Key           string
	Timeout       time.Duration
	Stream        bool
	// Client returns an error in place of a response whose status is not 2xx.
	Client interface {
		Do(request *http.Request) (*http.Response, error)
	}
}
