package budget

// party is a caller, or all the callers of a tenant.
type party struct {
	tenant, subject string
	everyone        bool
}

func (p party) wholeTenant() party { return party{tenant: p.tenant, everyone: true} }

// share is what a party has of the parts of a budget that are rationed. A party with none has no entry.
type share struct {
	reserved, pinned, queued int
	// queueing counts the party's requests that have or want the turn. line lets one of them at a time go on.
	queueing int
	line     chan struct{}
}

func (b *Budget) shareOf(p party) share {
	if s := b.shares[p]; s != nil {
		return *s
	}
	return share{}
}

// changeShares applies change to a caller's share and then to its tenant's. The caller holds the lock.
func (b *Budget) changeShares(caller party, change func(*share)) {
	for _, p := range [...]party{caller, caller.wholeTenant()} {
		s := b.shares[p]
		if s == nil {
			s = &share{line: make(chan struct{}, 1)}
			b.shares[p] = s
		}
		if change(s); s.reserved == 0 && s.pinned == 0 && s.queueing == 0 {
			delete(b.shares, p)
		}
	}
}
