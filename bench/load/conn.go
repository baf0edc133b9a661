package load

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/klauspost/compress/gzip"
)

const patience = 2 * time.Minute

// errorsKey cannot occur in a JSON string, where its quotes would be escaped.
var errorsKey = []byte(`"errors":`)

// Endpoint is a server, and a caller of it.
type Endpoint struct {
	Address, Token string
	// Gzip asks for compressed answers, as browsers do.
	Gzip bool
}

// Request is by default a POST of JSON to /graphql.
type Request struct {
	Method, Path, ContentType string
	Body                      []byte
}

// Variables are those of a GraphQL operation.
type Variables = map[string]any

// GraphQL returns the request for an operation.
func GraphQL(query string, variables Variables) Request {
	body, err := json.Marshal(map[string]any{"query": query, "variables": variables})
	if err != nil {
		panic(err) // Callers pass only what JSON can hold.
	}
	return Request{Body: body}
}

// Conn is a keep-alive connection.
type Conn struct {
	to      Endpoint
	conn    net.Conn
	reader  *bufio.Reader
	unwatch func() bool
	sent    []byte
	body    bytes.Buffer
	unzip   gzip.Reader
}

// Dial opens a connection, which ends with ctx.
func (e Endpoint) Dial(ctx context.Context) (*Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", e.Address)
	if err != nil {
		return nil, err
	}
	unwatch := context.AfterFunc(ctx, func() { _ = conn.Close() })
	return &Conn{to: e, conn: conn, reader: bufio.NewReaderSize(conn, 16<<10), unwatch: unwatch}, nil
}

// Close ends the connection.
func (c *Conn) Close() {
	c.unwatch()
	_ = c.conn.Close()
}

// Do returns the response's body, which is good until the next call. A refusal or a GraphQL error is an error.
func (c *Conn) Do(r Request) ([]byte, error) {
	encoding := "identity"
	if c.to.Gzip {
		encoding = "gzip"
	}
	c.sent = fmt.Appendf(c.sent[:0], "%s %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nAccept-Encoding: %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s",
		cmp.Or(r.Method, http.MethodPost), cmp.Or(r.Path, "/graphql"), c.to.Address, c.to.Token, encoding,
		cmp.Or(r.ContentType, "application/json"), len(r.Body), r.Body)
	if err := c.conn.SetDeadline(time.Now().Add(patience)); err != nil {
		return nil, err
	}
	if _, err := c.conn.Write(c.sent); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var plain io.Reader = response.Body
	if response.Header.Get("Content-Encoding") == "gzip" {
		if plain = &c.unzip; c.unzip.Reset(response.Body) != nil {
			return nil, gzip.ErrHeader
		}
	}
	c.body.Reset()
	if _, err := c.body.ReadFrom(plain); err != nil {
		return nil, err
	}
	body := c.body.Bytes()
	if at := bytes.Index(body, errorsKey); at >= 0 || response.StatusCode >= http.StatusMultipleChoices {
		return body, fmt.Errorf("%s: %.400s", response.Status, body[max(at, 0):])
	}
	return body, nil
}

// Do sends one request on a connection of its own.
func (e Endpoint) Do(ctx context.Context, r Request) ([]byte, error) {
	conn, err := e.Dial(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.Do(r)
}

// Query runs an operation, and decodes its data into out unless that is nil.
func (e Endpoint) Query(ctx context.Context, query string, variables Variables, out any) error {
	body, err := e.Do(ctx, GraphQL(query, variables))
	if err != nil {
		return fmt.Errorf("%.60s: %w", query, err)
	}
	return json.Unmarshal(body, &struct{ Data any }{out})
}
