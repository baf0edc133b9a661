package server

import (
	"context"
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/docket/docket/server/telemetry"
	"github.com/docket/docket/store/budget"
)

// minBudgetMiB leaves a small request 1 MiB, which a board needs.
const minBudgetMiB = 64

// budgetMemory gives the API its memory budget.
func (s *Server) budgetMemory() error {
	size := s.cfg.MemoryBudgetMiB << 20
	switch {
	case size == 0:
		size = int(max(min(budget.Default, containerLimit()/2), minBudgetMiB<<20))
	case size < minBudgetMiB<<20:
		return fmt.Errorf("DOCKET_MEMORY_BUDGET_MIB must be at least %d", minBudgetMiB)
	}
	s.api.Memory = budget.New(size, s.cfg.Path(""))
	stop, err := telemetry.WatchMemory(s.api.Memory.Stat)
	if err == nil {
		s.onClose(stop)
	}
	return err
}

// containerLimit returns the memory limit of the process's cgroup, or the largest number where it has none.
func containerLimit() int64 {
	limit, err := memlimit.FromCgroup()
	if err != nil || limit == 0 {
		return math.MaxInt64
	}
	return int64(min(limit, math.MaxInt64))
}

// LimitRuntime keeps Go's memory limit in step with the budget and the container until ctx ends. Without a limit, garbage
// would take several times what the budget allows. It affects the whole process, so Start leaves it to the command.
func (s *Server) LimitRuntime(ctx context.Context) {
	size := int64(s.api.Memory.Stat().Size)
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for ctx.Err() == nil {
		metrics.Read(samples)
		debug.SetMemoryLimit(runtimeLimit(size, int64(samples[0].Value.Uint64()+samples[1].Value.Uint64()), containerLimit()))
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
}

// runtimeLimit leaves room for garbage beside a full budget. It rises with the memory in use, or a server with large
// caches or very many connections would do nothing but collect. It stays a tenth below the container's limit.
func runtimeLimit(budget, inUse, container int64) int64 {
	return min(max(budget+budget/2, inUse+inUse/4), container-container/10)
}
