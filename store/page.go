package store

import (
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store/fault"
)

// The number of items in a page where the client does not say, and the most that it may ask for.
const (
	DefaultPageSize = 50
	MaxPageSize     = 250
)

// PageArgs are the arguments of a Relay connection.
type PageArgs struct {
	First  *int
	After  *string
	Last   *int
	Before *string
}

// Size returns how many items are wanted, and whether they are the last ones.
func (a PageArgs) Size() (size int, backward bool, err error) {
	field, given := "first", a.First
	if a.Last != nil {
		field, given = "last", a.Last
	}
	switch {
	case a.First != nil && a.Last != nil:
		return 0, false, fault.Invalid("last", "Give either first or last, not both.")
	case given == nil:
		return DefaultPageSize, a.Before != nil && a.After == nil, nil
	case *given < 0:
		return 0, false, fault.Invalid(field, "The argument %s must not be negative.", field)
	case *given > MaxPageSize:
		return 0, false, fault.New(fault.LimitExceeded, "A page holds at most %d items, and %s is %d.", MaxPageSize, field, *given).At(field)
	}
	return *given, a.Last != nil, nil
}

// Page is a part of a list.
type Page[T any] struct {
	Items                []T
	HasNext, HasPrevious bool
	Cursor               func(T) string
	// Resume, where set, is the end cursor of a page with no items.
	Resume *string
}

// Window is the part of an order that a client asks for.
type Window[T any] struct {
	After, Before *Position
	order         Order[T]
	size          int
	backward      bool
	resume        *string
}

// Window checks a connection's arguments against the order.
func (o Order[T]) Window(args PageArgs) (*Window[T], error) {
	w := &Window[T]{order: o}
	var err error
	if w.size, w.backward, err = args.Size(); err != nil {
		return nil, err
	}
	if o.DefaultSize > 0 && args.First == nil && args.Last == nil {
		w.size = o.DefaultSize
	}
	if o.Polled {
		w.resume = args.After
	}
	if w.After, err = o.decode("after", args.After); err != nil {
		return nil, err
	}
	if w.Before, err = o.decode("before", args.Before); err != nil {
		return nil, err
	}
	return w, nil
}

// Seek tells a statement which rows of one segment to read.
type Seek struct {
	Segment
	// Low and High bound the keys, and are left out themselves. Nil is no bound.
	Low, High  *Position
	Descending bool
	Limit      int
}

// Apply bounds, orders and limits a query.
func (s Seek) Apply(q *bun.SelectQuery) *bun.SelectQuery { return s.Top(s.Bound(q), s.Key, s.Tie) }

// Bound limits a query to the rows between Low and High.
func (s Seek) Bound(q *bun.SelectQuery) *bun.SelectQuery {
	if s.Low != nil {
		q.Where("("+s.Key+", "+s.Tie+") > (?, ?)", Bind(s.Low.Key), s.Low.Tie)
	}
	if s.High != nil {
		q.Where("("+s.Key+", "+s.Tie+") < (?, ?)", Bind(s.High.Key), s.High.Tie)
	}
	return q
}

// Top orders a query by the given columns, and limits it.
func (s Seek) Top(q *bun.SelectQuery, columns ...string) *bun.SelectQuery {
	return q.OrderExpr(s.Order(columns...)).Limit(int64(s.Limit))
}

// Order returns the columns for an ORDER BY in the seek's direction.
func (s Seek) Order(columns ...string) string {
	if s.Descending {
		return strings.Join(columns, " DESC, ") + " DESC"
	}
	return strings.Join(columns, ", ")
}

// Load returns the window of each of n lists. fetch reads one segment for all of them, in one statement.
func (w *Window[T]) Load(n int, fetch func(Seek) ([][]T, error)) ([]Page[T], error) {
	pages := make([]Page[T], n)
	for _, seek := range w.seeks() {
		if !slices.ContainsFunc(pages, func(page Page[T]) bool { return len(page.Items) <= w.size }) {
			break
		}
		lists, err := fetch(seek)
		if err != nil {
			return nil, err
		}
		for i, list := range lists {
			pages[i].Items = append(pages[i].Items, list...)
		}
	}
	for i := range pages {
		page := &pages[i]
		more := len(page.Items) > w.size
		page.Items = page.Items[:min(len(page.Items), w.size)]
		page.HasNext, page.HasPrevious, page.Cursor, page.Resume = more, w.After != nil, w.order.Cursor, w.resume
		if w.backward {
			slices.Reverse(page.Items)
			page.HasNext, page.HasPrevious = w.Before != nil, more
		}
	}
	return pages, nil
}

// seeks returns the segments that the window touches, in the order of reading.
func (w *Window[T]) seeks() []Seek {
	var seeks []Seek
	for i, segment := range w.order.Segments {
		if w.After != nil && i < w.After.Segment || w.Before != nil && i > w.Before.Segment {
			continue
		}
		// One more than the page holds tells whether there is a next one.
		seek := Seek{Segment: segment, Descending: w.order.Descending != w.backward, Limit: w.size + 1}
		if w.After != nil && w.After.Segment == i {
			seek.Low = w.After
		}
		if w.Before != nil && w.Before.Segment == i {
			seek.High = w.Before
		}
		if w.order.Descending {
			seek.Low, seek.High = seek.High, seek.Low
		}
		seeks = append(seeks, seek)
	}
	if w.backward {
		slices.Reverse(seeks)
	}
	return seeks
}
