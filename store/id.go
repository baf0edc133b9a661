package store

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"io"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/uptrace/bun/schema"
)

// ID is a UUID. The zero ID is NULL in the database.
type ID [16]byte

// NewID returns an id that sorts after those made before it.
func NewID() ID { return ID(uuid.Must(uuid.NewV7())) }

// ParseID reads a UUID, and returns the zero ID, which nothing has, for any other text.
func ParseID(s string) ID {
	if len(s) != len("00000000-0000-0000-0000-000000000000") {
		return ID{}
	}
	if id, err := uuid.Parse(s); err == nil {
		return ID(id)
	}
	return ID{}
}

// Derive returns an id that is always the same for this id and name.
// It is uuid.NewSHA1 without the allocations, which a board would make for every custom field value.
func (id ID) Derive(name string) ID {
	sum := sha1.Sum(append(append(make([]byte, 0, 64), id[:]...), name...))
	sum[6], sum[8] = sum[6]&0x0f|0x50, sum[8]&0x3f|0x80 // The version and the variant.
	return ID(sum[:16])
}

// UserID returns the id of a tenant's user, which follows from the subject, and zero for no subject.
func UserID(tenant, subject string) ID {
	if subject == "" {
		return ID{}
	}
	return ID{}.Derive("user\x00" + tenant + "\x00" + subject)
}

// IsZero reports whether the id is absent.
func (id ID) IsZero() bool { return id == ID{} }

// OrNil returns nil for the zero ID.
func (id ID) OrNil() *ID {
	if id.IsZero() {
		return nil
	}
	return &id
}

// Compare orders ids as PostgreSQL does.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

func (id ID) String() string { return uuid.UUID(id).String() }

// AppendJSON appends the id as a JSON string.
func (id ID) AppendJSON(b []byte) []byte {
	b = hex.AppendEncode(append(b, '"'), id[:4])
	for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		b = hex.AppendEncode(append(b, '-'), group)
	}
	return append(b, '"')
}

// MarshalGQL implements graphql.Marshaler.
func (id ID) MarshalGQL(w io.Writer) { _, _ = w.Write(id.AppendJSON(nil)) }

// UnmarshalGQL implements graphql.Unmarshaler.
func (id *ID) UnmarshalGQL(v any) error {
	s, _ := v.(string)
	return id.UnmarshalText([]byte(s))
}

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return uuid.UUID(id).MarshalText() }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error { return (*uuid.UUID)(id).UnmarshalText(text) }

// ScanUUID implements pgtype.UUIDScanner.
func (id *ID) ScanUUID(v pgtype.UUID) error {
	*id = v.Bytes
	return nil
}

// UUIDValue implements pgtype.UUIDValuer.
func (id ID) UUIDValue() (pgtype.UUID, error) {
	return pgtype.UUID{Bytes: id, Valid: !id.IsZero()}, nil
}

// AppendQuery makes the id a parameter of a Bun query.
func (id ID) AppendQuery(gen schema.QueryGen, b []byte) ([]byte, error) { return bind(gen, b, id), nil }
