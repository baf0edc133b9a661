package server_test

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server"
	"github.com/docket/docket/store"
)

func TestADatabaseThatNeverAnswersIsGivenUpOn(t *testing.T) {
	t.Parallel()
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	database := server.Database{DatabaseURL: "postgres://docket@" + silent.Addr().String() + "/docket"}
	require.ErrorContains(t, database.With(ctx, func(*store.DB) error { return nil }), "timeout")
	require.NoError(t, ctx.Err())
}
