package auth

import (
	"strings"
	"sync"
	"time"

	"github.com/docket/docket/store/access"
)

const (
	// cacheBytes bounds the tokens that are remembered: some thousands of ordinary ones.
	cacheBytes = 4 << 20
	// recheckAfter bounds how long a remembered token outlives the withdrawal of its key.
	recheckAfter = time.Minute
)

type signIn struct {
	actor    *access.Actor
	expires  time.Time
	verified time.Time
}

// cache remembers verified tokens. When full it starts again, which costs each caller one signature check;
// keeping an order of use would make every look-up a write.
type cache struct {
	mu     sync.RWMutex
	tokens map[string]signIn
	bytes  int
}

func (c *cache) get(token string, now time.Time) (signIn, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	found, ok := c.tokens[token]
	return found, ok && now.Sub(found.verified) < recheckAfter
}

func (c *cache) put(token string, verified signIn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tokens == nil || c.bytes+len(token) > cacheBytes {
		c.tokens, c.bytes = map[string]signIn{}, 0
	}
	if _, again := c.tokens[token]; !again {
		c.bytes += len(token)
	}
	c.tokens[strings.Clone(token)] = verified
}
