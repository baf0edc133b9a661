package limit

import (
	"context"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache is a graphql.Cache that drops the least recently used entries beyond a total size.
// gqlgen's own counts entries, so a thousand large documents could hold gigabytes.
type Cache[T any] struct {
	size     func(key string, value T) int
	capacity int

	mu      sync.Mutex
	entries *simplelru.LRU[string, T]
	used    int
}

// NewCache makes a cache whose entries' sizes add up to no more than capacity.
func NewCache[T any](capacity int, size func(key string, value T) int) *Cache[T] {
	c := &Cache[T]{size: size, capacity: capacity}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(key string, value T) { c.used -= size(key, value) }) // fails only for a count below 1
	return c
}

// Get implements graphql.Cache.
func (c *Cache[T]) Get(_ context.Context, key string) (T, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Get(key)
}

// Add implements graphql.Cache. It leaves out an entry that would push out much of the rest.
func (c *Cache[T]) Add(_ context.Context, key string, value T) {
	size := c.size(key, value)
	c.mu.Lock()
	defer c.mu.Unlock()
	if size > c.capacity/8 || c.entries.Contains(key) {
		return
	}
	c.entries.Add(key, value)
	for c.used += size; c.used > c.capacity; {
		c.entries.RemoveOldest()
	}
}
