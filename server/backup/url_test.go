package backup

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAURLThatServesAlsoBacksUpWithoutItsPassword(t *testing.T) {
	for address, want := range map[string]string{
		"postgres://u:hun#te?r:2@db/docket":                          "postgres://u@db/docket?",
		"postgresql://u:hunter2@one:5433,two/docket?sslmode=disable": "postgresql://u@one:5433,two/docket?sslmode=disable",
		"postgres://%2Frun%2Fpostgresql/docket":                      "postgres://%2Frun%2Fpostgresql/docket?",
		"postgres://db/docket?user=a@b&password=x&pool_max_conns=9":  "postgres://db/docket?user=a@b",
	} {
		assert.NoError(t, CheckURL(address))
		assert.Equal(t, want, forClients(address))
	}
}

func TestAPasswordThatWouldBeMisreadIsRefusedUnquoted(t *testing.T) {
	for _, password := range []string{"hunter%zz", "x@hunter", "1/hunter"} {
		err := CheckURL("postgres://u:" + password + "@db/docket")
		if assert.ErrorContains(t, err, "%40", password) {
			assert.NotContains(t, err.Error(), "hunter")
		}
	}
}
