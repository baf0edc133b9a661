package store_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/docket/docket/store"
)

func TestADerivedIDIsAVersion5UUID(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id, name := rapid.Make[[16]byte]().Draw(t, "id"), rapid.String().Draw(t, "name")
		require.Equal(t, store.ID(uuid.NewSHA1(id, []byte(name))), store.ID(id).Derive(name))
	})
}
