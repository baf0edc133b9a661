// Package load sends requests and times them. It shares its cores with the servers that it measures,
// so it writes to bare keep-alive connections from reused buffers, and parses no JSON while the clock runs.
package load

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Sample is what one round measured.
type Sample struct {
	// Rate is in operations a second.
	Rate      float64
	Latencies []time.Duration
}

// Serial returns the sample of operations that ran one after another.
func Serial(latencies ...time.Duration) Sample {
	var total time.Duration
	for _, latency := range latencies {
		total += latency
	}
	return Sample{Rate: float64(len(latencies)) / total.Seconds(), Latencies: latencies}
}

// Load is a number of clients, each of which sends its next request when the last is answered.
type Load struct {
	// Endpoints are shared out among the clients.
	Endpoints []Endpoint
	Clients   int
	// Next returns a request, and may build its body in the buffer. All clients call it at once.
	Next func(buffer []byte) Request
}

// For runs the load for a while.
func (l Load) For(ctx context.Context, d time.Duration) (Sample, error) {
	end := time.Now().Add(d)
	return l.While(ctx, func() bool { return time.Now().Before(end) })
}

// While runs the load as long as more holds, and for one request a client at the least. One failed request fails it.
func (l Load) While(ctx context.Context, more func() bool) (Sample, error) {
	group, ctx := errgroup.WithContext(ctx)
	latencies := make([][]time.Duration, l.Clients)
	start := time.Now()
	for n := range l.Clients {
		group.Go(func() error {
			conn, err := l.Endpoints[n%len(l.Endpoints)].Dial(ctx)
			if err != nil {
				return err
			}
			defer conn.Close()
			buffer := make([]byte, 0, 4096)
			for again := true; again; again = more() {
				request, sent := l.Next(buffer), time.Now()
				if _, err := conn.Do(request); err != nil {
					return err
				}
				latencies[n] = append(latencies[n], time.Since(sent))
			}
			return nil
		})
	}
	err := group.Wait()
	all := slices.Concat(latencies...)
	return Sample{Rate: float64(len(all)) / time.Since(start).Seconds(), Latencies: all}, err
}
