package backup

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAScriptIsFittedAndItsDataKept(t *testing.T) {
	statements := func(schema string) string {
		return "CREATE EXTENSION IF NOT EXISTS pg_trgm WITH SCHEMA " + schema + ";\n" +
			"CREATE INDEX i ON docket.issue_text USING gin (folded " + schema + ".gin_trgm_ops);\n" +
			"CREATE INDEX j ON docket.stored_comment USING gin (docket.searched(folded, body) " + schema + ".gin_trgm_ops) WITH (fastupdate=off);\n"
	}
	const setting = "SET transaction_timeout = 0;\n"
	data := "acme\t" + setting + strings.ReplaceAll(statements("a"), " pg_trgm WITH SCHEMA ", " pg_trgm WITH SCHEMA \t")
	data = strings.ReplaceAll(data, " ON ", "\tON ") + strings.Repeat("x", 10_000) + "\n"

	require.NoError(t, iotest.TestReader(fit(strings.NewReader(setting+statements("docket")+data), `"My $1"`), []byte(statements(`"My $1"`)+data)))

	_, err := io.ReadAll(fit(io.MultiReader(strings.NewReader(data), iotest.ErrReader(io.ErrUnexpectedEOF)), "docket"))
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
