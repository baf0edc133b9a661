package store

import (
	"context"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/jackc/pgx/v5"
)

// PostgreSQL keeps well over a hundred times a prepared statement's text, on each connection, and filters come in
// endless shapes. pgx's own cache counts statements whatever their size, so this one takes its place.
const (
	// hotBytes and coldBytes are how much text one connection keeps prepared.
	hotBytes, coldBytes = 80 << 10, 16 << 10
	// statementOverhead stands for what even the shortest statement takes.
	statementOverhead = 128
	// maxHotBytes keeps a few large statements from displacing many small ones.
	maxHotBytes = hotBytes / 8
	// rememberedDrops is how many dropped statements count as used when they come again.
	rememberedDrops = 256
)

// prepared is a segmented LRU of a connection's statements. One becomes hot at its second use,
// and any number that are used once displace only each other.
type prepared struct {
	cold, hot segment
	// dropped holds hashes.
	dropped *simplelru.LRU[uint64, struct{}]
}

var statementSeed = maphash.MakeSeed()

type segment struct {
	*simplelru.LRU[string, struct{}]
	bytes int
}

func preparedOn(conn *pgx.Conn) *prepared {
	const name = "docket.prepared"
	p, ok := conn.PgConn().CustomData()[name].(*prepared)
	if !ok {
		p = new(prepared)
		p.dropped, _ = simplelru.NewLRU[uint64, struct{}](rememberedDrops, nil) // The sizes are valid.
		for _, s := range []*segment{&p.cold, &p.hot} {
			s.LRU, _ = simplelru.NewLRU(math.MaxInt, func(sql string, _ struct{}) { s.bytes -= len(sql) + statementOverhead })
		}
		conn.PgConn().CustomData()[name] = p
	}
	return p
}

func (s *segment) add(sql string) {
	s.Add(sql, struct{}{})
	s.bytes += len(sql) + statementOverhead
}

// prepare makes sure that the connection has the statements of a batch prepared.
func prepare(ctx context.Context, conn *pgx.Conn, batch *pgx.Batch) error {
	p := preparedOn(conn)
	var missing []string
	for _, q := range batch.QueuedQueries {
		// Inserts are long, but have few shapes, so they are left to pgx.
		if !strings.HasPrefix(q.SQL, "INSERT") && !p.use(q.SQL) && !slices.Contains(missing, q.SQL) {
			missing = append(missing, q.SQL)
		}
	}
	if missing == nil {
		return nil
	}
	if err := p.trim(ctx, conn, batch); err != nil {
		return err
	}
	for _, sql := range missing {
		if _, err := conn.Prepare(ctx, sql, sql); err != nil {
			return err
		}
		if p.cold.add(sql); p.dropped.Remove(maphash.String(statementSeed, sql)) {
			p.use(sql)
		}
	}
	return nil
}

// use reports whether a statement is prepared, and counts a use of it.
func (p *prepared) use(sql string) bool {
	if _, hot := p.hot.Get(sql); hot {
		return true
	}
	_, cold := p.cold.Get(sql)
	if cold && len(sql) <= maxHotBytes {
		p.cold.Remove(sql)
		for p.hot.add(sql); p.hot.bytes > hotBytes; {
			oldest, _, _ := p.hot.RemoveOldest()
			p.cold.add(oldest)
		}
	}
	return cold
}

// trim deallocates cold statements that the batch does not need: all large ones, and the oldest while there are too many.
func (p *prepared) trim(ctx context.Context, conn *pgx.Conn, batch *pgx.Batch) error {
	for _, sql := range p.cold.Keys() {
		fits := len(sql) <= maxHotBytes && p.cold.bytes <= coldBytes
		if fits || slices.ContainsFunc(batch.QueuedQueries, func(q *pgx.QueuedQuery) bool { return q.SQL == sql }) {
			continue
		}
		if err := conn.Deallocate(ctx, sql); err != nil {
			return err
		}
		p.cold.Remove(sql)
		p.dropped.Add(maphash.String(statementSeed, sql), struct{}{})
	}
	return nil
}
