package native_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/connector/connectortest"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestDocketKeepsTheContract(t *testing.T) {
	db := storetest.DB(t)
	connectortest.Suite(t, func(t testing.TB) connectortest.Site { return connectortest.Docket(t, db, t.Name()) })
}

func TestTheConnectorStaysInItsProject(t *testing.T) {
	db := storetest.DB(t)
	site, sibling := connectortest.Docket(t, db, "acme"), connectortest.Docket(t, db, "acme")
	tr, ref := site.Open(t), tracker.Ref{ID: sibling.Create(t, "In another project of the same space")}

	_, err := tr.Get(t.Context(), ref)
	require.ErrorIs(t, err, tracker.ErrGone)
	_, err = tr.Update(t.Context(), ref, tracker.Fields{tracker.Title: "Changed"})
	require.ErrorIs(t, err, tracker.ErrGone)
	require.ErrorIs(t, tr.Comment(t.Context(), ref.ID, uuid.New(), "Hello"), tracker.ErrGone)
	_, err = tr.Create(t.Context(), uuid.MustParse(ref.ID), tracker.Fields{tracker.Title: "Under a taken id"}, nil)
	assert.True(t, tracker.Refused(err))
	assert.Empty(t, connectortest.Changed(t, tr, time.Time{}))
}
