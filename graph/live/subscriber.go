package live

import (
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
)

const (
	readTimeout = 30 * time.Second
	// retryAfter is how long a view waits for a database that is away. Its streams stay open meanwhile.
	retryAfter = time.Second
)

// subscriber is one subscription's place in its view.
type subscriber struct {
	hub     *Hub
	view    *view
	execute graphql.OperationHandler

	// at is the end of unsent.
	at     change.Cursor
	unsent []*graphql.Response
	// page is where unsent lies. The subscriber holds it until the last of it has been sent.
	page *page
	// lastRead keeps a subscriber from pages that were read before its last one, or before it came.
	lastRead int64
	wait     <-chan struct{}
	ended    bool
}

// next waits for the next response, and returns nil at the end. Other subscribers share the response.
func (s *subscriber) next(ctx context.Context) *graphql.Response {
	for len(s.unsent) == 0 {
		s.releasePage()
		if s.ended || s.wait != nil && !await(ctx, s.wait) {
			return nil
		}
		p := s.view.pageAt(ctx, s.at, s.lastRead, s.read)
		if p == nil {
			return nil
		}
		s.page, s.unsent = p, p.responses[s.at.Number-p.cursors[0].Number:]
		s.at, s.lastRead, s.wait, s.ended = p.cursors[len(p.cursors)-1], p.read, p.wait, p.final
	}
	if ctx.Err() != nil {
		s.releasePage()
		return nil
	}
	response := s.unsent[0]
	s.unsent = s.unsent[1:]
	return response
}

func (s *subscriber) releasePage() {
	s.page.release()
	s.page, s.unsent = nil, nil
}

// read reads the page after the subscriber's cursor, for its whole view.
func (s *subscriber) read(ctx context.Context) *page {
	release, err := s.hub.readers.Acquire(ctx, s.view.audience.party())
	if err != nil {
		return nil // Any member that is still there reads in its place.
	}
	defer release()
	ctx, cancel := s.view.audience.outlast(ctx)
	defer cancel()

	grown := s.view.watch.Next()
	p, more, err := s.view.query.run(access.WithActor(ctx, s.view.reader), s.execute, s.at)
	switch {
	case fault.CodeOf(err) == fault.Unavailable:
		retry := make(chan struct{})
		time.AfterFunc(retryAfter, func() { close(retry) })
		return &page{cursors: []change.Cursor{s.at}, wait: retry}
	case err != nil:
		return &page{cursors: []change.Cursor{s.at}, responses: []*graphql.Response{s.hub.failure(ctx, err)}, final: true}
	case !more:
		p.wait = grown
	}
	return p
}

// await reports whether done closed before ctx ended.
func await(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}
