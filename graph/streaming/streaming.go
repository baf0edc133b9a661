// Package streaming serves operations over WebSockets (graphql-transport-ws) and server-sent events (graphql-sse).
//
// It differs from gqlgen's transports in that a stream ends with its token and with the server, in that a client that
// stops reading is dropped, and in that the executor's JSON, which many subscribers share, is sent as it is.
package streaming

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/store/fault"
)

const (
	// heartbeat is below the idle time of the usual proxies.
	heartbeat           = 15 * time.Second
	defaultWriteTimeout = 30 * time.Second
)

// Options is what both transports need. The zero value works.
type Options struct {
	// Shutdown closes when all streams are to end, in a way that has their clients connect again.
	Shutdown <-chan struct{}
	// WriteTimeout is how long a client may take over one message before it is dropped. Zero is 30 seconds.
	WriteTimeout time.Duration
}

func (o Options) writeTimeout() time.Duration { return cmp.Or(o.WriteTimeout, defaultWriteTimeout) }

var errExpired = fault.New(fault.Unauthenticated, "The token has expired. Connect again with a new one.")

type expiryKey struct{}

// WithExpiry returns a context that says when the caller's token expires.
func WithExpiry(ctx context.Context, expires time.Time) context.Context {
	return context.WithValue(ctx, expiryKey{}, expires)
}

func untilExpiry(ctx context.Context) time.Duration {
	expires, _ := ctx.Value(expiryKey{}).(time.Time)
	return time.Until(expires)
}

// framed returns a response's JSON between two texts. It does not copy the data, which subscribers share.
func framed(before string, response *graphql.Response, after string) [][]byte {
	head, tail := overhttp.Around(response)
	return [][]byte{slices.Concat([]byte(before), head), response.Data, slices.Concat(tail, []byte(after))}
}
