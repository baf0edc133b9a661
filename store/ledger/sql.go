package ledger

import (
	"time"

	"github.com/docket/docket/store"
)

func interval(d time.Duration) store.Query { return store.SQL("?::interval", d) }

// each runs a query for each element of an array, which the query calls wanted. With "= ANY" in its place,
// a plan made while the table was small would read all of the tenant's rows.
func each(array, q store.Query) store.Query {
	return store.SQL("SELECT found.* FROM unnest(?) AS wanted, LATERAL (? OFFSET 0) AS found", array, q)
}
