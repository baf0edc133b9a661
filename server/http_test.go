package server

import (
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/overhttp"
)

// pipes is a listener without sockets, so that synctest can move its clock.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// stall sends the start of a request, and then neither writes nor reads for longer than a transfer may take.
func stall(t *testing.T, request string, handler http.HandlerFunc) net.Conn {
	t.Helper()
	listener := make(pipes)
	web := new(Server).serve(listener, handler)
	client, server := net.Pipe()
	t.Cleanup(func() { _ = web.Close() })
	listener <- server
	_, err := io.WriteString(client, request)
	require.NoError(t, err)
	time.Sleep(overhttp.TransferTime + time.Second)
	return client
}

func TestAStalledClientLosesItsConnectionOnAnyRoute(t *testing.T) {
	for name, request := range map[string]string{
		"a body that is neither wanted nor sent": "POST / HTTP/1.1\r\nHost: docket\r\nContent-Length: 9\r\n\r\n",
		"an answer that is not read":             "GET / HTTP/1.1\r\nHost: docket\r\n\r\n",
	} {
		synctest.Test(t, func(t *testing.T) {
			_, err := stall(t, request, http.NotFound).Write([]byte("123456789"))
			assert.ErrorIs(t, err, io.ErrClosedPipe, name)
		})
	}
}

func TestAStreamOutlivesTheTransferTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		running := make(chan bool, 1)
		stall(t, "POST / HTTP/1.1\r\nHost: docket\r\nContent-Length: 2\r\n\r\n{}", func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.ReadAll(r.Body)
			running <- sleep(r.Context(), overhttp.TransferTime+time.Millisecond)
		})
		assert.True(t, <-running)
	})
}
