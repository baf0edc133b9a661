package overhttp

import (
	"net/http"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
)

const (
	// minCompressed is the size below which compression saves less time on the wire than it takes.
	minCompressed = 4 << 10
	// compressorBytes is what a compressor holds until its client has taken the answer. With no room for one, the answer is sent as it is.
	compressorBytes = 1 << 20
)

// compressed wraps a handler with zstd or gzip, as the client accepts. The fastest level takes most
// of what can be saved from JSON that repeats its keys.
var compressed = func() func(http.Handler) http.HandlerFunc {
	wrap, err := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.MinSize(1))
	if err != nil {
		panic(err) // the options are constants
	}
	return wrap
}()
