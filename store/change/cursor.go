package change

import (
	"encoding/base64"
	"encoding/binary"

	"github.com/docket/docket/store"
)

// Cursor is the place just after a change, or with Number zero the start of a project's log.
type Cursor struct {
	ProjectID store.ID
	Number    int64
	// Micros is the change's time. A database that went back, in a restore or a failover, gives
	// the same numbers to other changes, and this tells them apart.
	Micros int64
}

// String returns the opaque form that clients hold.
func (c Cursor) String() string {
	raw, _ := binary.Append(nil, binary.BigEndian, c) // A Cursor has a fixed size.
	return base64.RawURLEncoding.EncodeToString(raw)
}

// ParseCursor reads what String wrote.
func ParseCursor(text string) (c Cursor, err error) {
	raw, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(raw) != binary.Size(c) {
		return c, store.BadCursor("after")
	}
	if _, err := binary.Decode(raw, binary.BigEndian, &c); err != nil || c.Number < 0 {
		return c, store.BadCursor("after")
	}
	return c, nil
}
