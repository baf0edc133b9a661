package store

import (
	"encoding/json"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// A database in the encoding SQL_ASCII, which initdb picks under the POSIX locale, refuses an escape
// past ASCII in jsonb. encoding/json writes two. The first pair steps over an escaped backslash.
var unescaper = strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029")

var jsonb = &pgtype.Type{Name: "jsonb", OID: pgtype.JSONBOID, Codec: &pgtype.JSONBCodec{
	Marshal: func(v any) ([]byte, error) {
		text, err := json.Marshal(v)
		return []byte(unescaper.Replace(string(text))), err
	},
	Unmarshal: json.Unmarshal,
}}
