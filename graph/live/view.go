package live

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/change"
)

// What a view keeps for members that are a little behind. One that is further behind reads the log again.
const (
	keptPages = 128
	keptBytes = 1 << 20
	keptTime  = 5 * time.Second
)

// viewKey stands for all that an answer depends on.
type viewKey [sha256.Size]byte

func keyOf(reader *access.Actor, project store.ID, op *graphql.OperationContext, field graphql.CollectedField) (viewKey, error) {
	// The field's own arguments stay out, since each subscriber comes with a cursor of its own.
	var selection strings.Builder
	formatter.NewFormatter(&selection, formatter.WithIndent("")).FormatQueryDocument(&ast.QueryDocument{
		Operations: ast.OperationList{{Operation: ast.Subscription, SelectionSet: field.Selections}},
		Fragments:  op.Doc.Fragments,
	})
	variables := maps.Clone(op.Variables)
	maps.DeleteFunc(variables, func(name string, _ any) bool { return !strings.Contains(selection.String(), "$"+name) })
	spelled, err := json.Marshal([]any{reader, project, field.Alias, selection.String(), variables})
	return sha256.Sum256(spelled), err
}

// view is what the subscribers with one viewKey share.
type view struct {
	reader   *access.Actor
	audience *audience
	query    *pageQuery
	watch    *change.Watch
	members  int // The hub's lock guards it.
	// reads counts the reads that have begun.
	reads atomic.Int64

	mu      sync.Mutex
	pages   []*page // The oldest read first.
	bytes   int
	expiry  *time.Timer   // It drops the pages of a view that has gone quiet.
	reading chan struct{} // Set during a read, and closed at its end.
}

// page is a run of changes as of one instant. It never changes once a view has it.
type page struct {
	// cursors[i] lies before responses[i], and the last one after all the changes.
	cursors   []change.Cursor
	responses []*graphql.Response
	bytes     int
	read      int64
	// wait closes when it is worth reading on. It is nil where there is more already.
	wait <-chan struct{}
	// final marks a page whose one response is the error that ends the stream.
	final bool

	// account holds the memory of responses, if there is any, until the view and all its members are done with the page.
	account *budget.Account
	holders atomic.Int64
}

func (p *page) release() {
	if p != nil && p.holders.Add(-1) == 0 && p.account != nil {
		p.account.Close()
	}
}

// serves reports whether the page tells a subscriber at a cursor what comes next, be it only to wait.
func (p *page) serves(at change.Cursor) bool {
	i := at.Number - p.cursors[0].Number
	return i >= 0 && i < int64(len(p.cursors)) && p.cursors[i] == at && (i < int64(len(p.responses)) || p.wait != nil)
}

// pageAt returns a page that serves a cursor and is newer than lastRead, or nil once ctx ends.
// It calls read only if no other member has read such a page or may be reading one. The caller releases the page.
func (v *view) pageAt(ctx context.Context, at change.Cursor, lastRead int64, read func(context.Context) *page) *page {
	for ctx.Err() == nil {
		v.mu.Lock()
		found, reading := v.find(at, lastRead), v.reading
		if found != nil {
			found.holders.Add(1)
		} else if reading == nil {
			v.reading = make(chan struct{})
		}
		v.mu.Unlock()
		switch {
		case found != nil:
			return found
		case reading == nil:
			return v.lead(ctx, read)
		}
		await(ctx, reading)
	}
	return nil
}

func (v *view) find(at change.Cursor, lastRead int64) *page {
	for _, p := range slices.Backward(v.pages) {
		if p.read <= lastRead {
			break
		}
		if p.serves(at) {
			return p
		}
	}
	return nil
}

// lead reads a page while the other members wait. They go on even if it panics.
func (v *view) lead(ctx context.Context, read func(context.Context) *page) (p *page) {
	number := v.reads.Add(1)
	defer func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		if p != nil {
			p.read = number
			p.holders.Store(2) // The caller and the view.
			v.keep(p)
		}
		close(v.reading)
		v.reading = nil
	}()
	return read(ctx)
}

func (v *view) keep(p *page) {
	v.pages, v.bytes = append(v.pages, p), v.bytes+p.bytes
	for len(v.pages) > keptPages || len(v.pages) > 1 && v.bytes > keptBytes {
		v.dropOldest()
	}
	if v.expiry == nil {
		v.expiry = time.AfterFunc(keptTime, v.dropAll)
	}
	v.expiry.Reset(keptTime)
}

func (v *view) dropOldest() {
	v.bytes -= v.pages[0].bytes
	v.pages[0].release()
	v.pages = slices.Delete(v.pages, 0, 1)
}

func (v *view) dropAll() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for len(v.pages) > 0 {
		v.dropOldest()
	}
}
