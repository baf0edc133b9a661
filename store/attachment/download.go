package attachment

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"strconv"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

// TicketLife is how long a download address works.
const TicketLife = 10 * time.Minute

// Ticket returns the query parameters that let anyone download the file until they expire.
func (a *Attachment) Ticket(tenant string, expires time.Time) url.Values {
	until := strconv.FormatInt(expires.Unix(), 10)
	return url.Values{"tenant": {tenant}, "expires": {until}, "signature": {a.sign(until)}}
}

func (a *Attachment) sign(until string) string {
	mac := hmac.New(sha256.New, a.Secret)
	mac.Write([]byte(until))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

var errNoFile = fault.New(fault.NotFound, "There is no such file, or its address has expired.")

// Open returns the file that a ticket is for, and reads none of its content. A wrong or expired ticket, and a file
// that is gone or in the trash, are all NOT_FOUND. The file can be read until ctx ends.
func Open(ctx context.Context, db *store.DB, id string, ticket url.Values) (*File, error) {
	var check store.Check
	tenant, until := check.Text("tenant", ticket.Get("tenant"), store.MaxName), ticket.Get("expires")
	if expires, err := strconv.ParseInt(until, 10, 64); check.Err != nil || err != nil || time.Now().Unix() > expires {
		return nil, errNoFile
	}
	// Anyone may ask, so the ticket is checked first: a made-up tenant must not push a real one out of the server's memory.
	a, err := store.LookUpTokenless(ctx, db, tenant, func(tx *store.Tx) (*Attachment, error) {
		return store.One[Attachment](ctx, tx, store.Select[Attachment]().Where("id = ? AND tenant = ?", store.ParseID(id), tenant))
	})
	if err != nil || a == nil || !hmac.Equal([]byte(a.sign(until)), []byte(ticket.Get("signature"))) {
		return nil, cmp.Or[error](err, errNoFile)
	}
	return &File{Attachment: a, Actor: access.System(tenant), ctx: ctx, db: db}, nil
}
