package budget_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

// A budget of size has common bytes for any request, and a reserve for those of up to small.
const size, common, small = 6400, 5600, 100

// open opens an account for a caller written as tenant/subject.
func open(b *budget.Budget, caller string) *budget.Account {
	tenant, subject, _ := strings.Cut(caller, "/")
	_, account := b.Open(access.WithActor(context.Background(), &access.Actor{Tenant: tenant, Subject: subject}))
	return account
}

func filled(t *testing.T) (*budget.Budget, *budget.Account) {
	b := budget.New(size)
	hog := open(b, "acme/hog")
	require.NoError(t, hog.Take(common))
	return b, hog
}

func TestTheReserveIsForSmallRequestsAndNobodyGetsAllOfIt(t *testing.T) {
	b, _ := filled(t)
	served := func(caller string) (n int) {
		for open(b, caller).Take(small) == nil {
			n++
		}
		return n
	}
	assert.ErrorIs(t, open(b, "other/ana").Take(small+1), budget.ErrShort)
	assert.Equal(t, []int{2, 2, 0, 2}, []int{served("acme/hog"), served("acme/bo"), served("acme/cy"), served("other/ana")})
}

func TestARequestThatCanNeverFitIsRefusedAtOnce(t *testing.T) {
	assert.Equal(t, fault.LimitExceeded, fault.CodeOf(open(budget.New(size), "acme/ana").Wait(t.Context(), common+1)))
}

func TestAWaitEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, _ := filled(t)
		var waits sync.WaitGroup
		start := time.Now()
		for range 3 {
			waits.Go(func() { assert.ErrorIs(t, open(b, "acme/ana").Wait(t.Context(), 1000), budget.ErrShort) })
		}
		waits.Wait()
		assert.Equal(t, budget.MaxWait, time.Since(start))
		assert.Equal(t, budget.Stat{Size: size, Used: common, Peak: common}, b.Stat())
	})
}

func TestTheTurnGoesRoundTenantsAndCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, hog := filled(t)
		order := make(chan string, 5)
		for _, caller := range []string{"acme/hog", "acme/hog", "acme/hog", "acme/bo", "other/ana"} {
			go func() {
				account := open(b, caller)
				defer account.Close()
				account.InTurn(t.Context(), func() {
					assert.NoError(t, account.Take(common))
					order <- caller
				})
			}()
			synctest.Wait()
		}
		hog.Close()
		assert.Equal(t, []string{"acme/hog", "other/ana", "acme/bo", "acme/hog", "acme/hog"}, []string{<-order, <-order, <-order, <-order, <-order})
	})
}

// Each request has a body, and then grows in steps. It starts over in its turn if it finds no room, as a query does.
func TestAllRequestsFinishWithinTheBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		requests := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(1, (common-10)/5), 1, 5), 1, 20).Draw(t, "steps")
		rapid.SyncTest(t, func(t *rapid.T) {
			b := budget.New(size)
			var running sync.WaitGroup
			errs := make([]error, len(requests))
			for i, steps := range requests {
				account := open(b, []string{"a/x", "a/y", "b/x"}[i%3])
				require.NoError(t, account.Take(5))
				grow := func() {
					for _, n := range steps {
						time.Sleep(time.Millisecond)
						if errs[i] = account.Take(n); errs[i] != nil {
							return
						}
					}
				}
				running.Go(func() {
					defer account.Close()
					if grow(); account.Settle(5) {
						account.InTurn(context.Background(), grow)
					}
				})
			}
			running.Wait()
			require.Equal(t, make([]error, len(requests)), errs)
			require.LessOrEqual(t, b.Stat().Peak, size)
			require.Zero(t, b.Stat().Used)
		})
	})
}

func TestOneTenantCannotFillTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, hog := filled(t)
		for _, caller := range []string{"acme/a", "acme/b", "acme/c", "acme/d", "other/ana"} {
			account := open(b, caller)
			require.NoError(t, account.Take(small))
			go func() {
				defer account.Close()
				assert.Equal(t, caller == "acme/c" || caller == "acme/d", account.Wait(t.Context(), 1000) != nil, caller)
			}()
			synctest.Wait()
		}
		hog.Close()
		synctest.Wait()
	})
}

func TestACallerPinsOnlyAPart(t *testing.T) {
	b := budget.New(size)
	pin := func(caller string) (*budget.Account, error) {
		account := open(b, caller)
		require.NoError(t, account.Take(1000))
		return account, account.Pin()
	}
	first, err := pin("acme/ana")
	require.NoError(t, err)
	_, err = pin("acme/ana")
	assert.Equal(t, fault.LimitExceeded, fault.CodeOf(err))
	_, err = pin("acme/bo")
	assert.NoError(t, err)
	first.Close()
	_, err = pin("acme/ana")
	assert.NoError(t, err)
}

func TestAStalledClientIsDroppedOnlyOnceOthersNeedItsMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, hog := filled(t)
		client, server := net.Pipe()
		defer client.Close()
		go func() {
			defer hog.Close()
			assert.Error(t, b.Sender(func() { _ = server.Close() }).Send(server, []byte("answer")))
		}()
		time.Sleep(time.Minute)
		assert.Equal(t, common, b.Stat().Used)
		assert.NoError(t, open(b, "other/ana").Wait(t.Context(), common))
	})
}

func TestASpoolKeepsItsSectionsAndLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", filepath.Join(folder, "missing"))
	rapid.Check(t, func(t *rapid.T) {
		spool := open(budget.New(size, folder), "acme/ana").Spool()
		defer spool.Close()
		written := map[*io.SectionReader][]byte{}
		for i, n := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, budget.SpoolMemory - 1, budget.SpoolMemory, 100_000}), 1, 4).Draw(t, "sizes") {
			content := bytes.Repeat([]byte{byte(i)}, n)
			section, err := spool.Append(bytes.NewReader(content))
			require.NoError(t, err)
			written[section] = content
		}
		for section, content := range written {
			read, err := io.ReadAll(section)
			require.NoError(t, err)
			require.True(t, bytes.Equal(content, read))
		}
	})
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, left)

	_, err = open(budget.New(size), "acme/ana").Spool().Append(bytes.NewReader(make([]byte, 100_000)))
	assert.ErrorContains(t, err, "temporary folder")
}
