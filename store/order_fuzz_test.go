package store_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// FuzzCursor holds that any cursor is either refused as INVALID_INPUT, or marks a position that
// PostgreSQL can take and that makes the same cursor again.
func FuzzCursor(f *testing.F) {
	order := store.Order[store.Position]{
		Name: "test",
		Segments: []store.Segment{
			store.By[string]("title", "id"), store.By[int]("number", "id"), store.By[float64]("estimate", "id"),
			store.By[time.Time]("created_at", "id"), store.By[store.Date]("due_date", "id"),
		},
		Position: func(p store.Position) store.Position { return p },
	}
	const tie = `"0b9f5c0e-4c52-4f7b-9a55-0d6a1c1f7e10"]`
	for _, seed := range []string{
		`["test",0,"é",` + tie, `["test",1,12,` + tie, `["test",2,-1.5,` + tie, `["test",3,"2027-01-31T10:00:00.5Z",` + tie,
		`["test",4,"2027-01-31",` + tie, `["test",0,"\u0000",` + tie, `["test",5,1,` + tie, `["test",-1,1,` + tie,
		`["other",1,1,` + tie, `["test",1,null,` + tie, `["test",1,1]`, `["test",3,"2027-01-31T10:00:00+24:00",` + tie, `{}`, ``,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, inside string) {
		for _, cursor := range []string{inside, base64.RawURLEncoding.EncodeToString([]byte(inside))} {
			window, err := order.Window(store.PageArgs{After: &cursor})
			if err != nil {
				require.Equal(t, fault.InvalidInput, fault.CodeOf(err))
				continue
			}
			text, _ := window.After.Key.(string)
			require.False(t, strings.ContainsRune(text, 0))
			if _, isTime := window.After.Key.(time.Time); isTime {
				continue // Go reads offsets that it will not write.
			}
			again := order.Cursor(*window.After)
			reread, err := order.Window(store.PageArgs{After: &again})
			require.NoError(t, err)
			require.Equal(t, window.After, reread.After)
		}
	})
}
