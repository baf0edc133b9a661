package connector

import (
	"context"
	"errors"
	"time"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/ledger"
)

const (
	// claimWait is how long a caller waits for the outcome of another's claim.
	claimWait = 4 * time.Second
	// recordTimeout is what is left of a claim after its writes, for recording their outcome.
	recordTimeout = ledger.ClaimTTL - ledger.WriteTimeout
)

// take returns a claim that is either done or now this caller's. taken runs in the transaction that takes it.
func (s *session) take(ctx context.Context, wanted ledger.Claim, taken func(*store.Tx) error) (*ledger.Claim, error) {
	deadline := time.Now().Add(claimWait)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		claim, err := store.Write(ctx, s.db, s.actor, func(tx *store.Tx) (*ledger.Claim, error) {
			claim, err := ledger.Take(ctx, tx, wanted)
			if err == nil && claim != nil && claim.Taken {
				err = taken(tx)
			}
			return claim, err
		})
		switch {
		case err != nil:
			return nil, err
		case claim == nil:
		case claim.FiledID != wanted.FiledID:
			return nil, tracker.Fail(fault.AlreadyExists, "That key names a comment on another item.").At("key")
		case claim.Done || claim.Taken:
			return claim, nil
		}
		if time.Now().After(deadline) || sleep(ctx, pause) != nil {
			return nil, tracker.FailFor(ledger.ClaimTTL, fault.TrackerClaimed,
				"Another call holds that key, and its outcome is not known yet. Send the same request again later.")
		}
	}
}

// outlast returns contexts for a write and for its record. A caller that hangs up ends neither, or the outcome would be lost.
func outlast(ctx context.Context) (writing, recording context.Context, cancel func()) {
	recording, endRecording := context.WithTimeout(context.WithoutCancel(ctx), ledger.WriteTimeout+recordTimeout)
	writing, endWriting := context.WithTimeout(recording, ledger.WriteTimeout)
	return writing, recording, func() { endWriting(); endRecording() }
}

// failed frees the claim where the tracker certainly did not write. Otherwise the write may still land, and the claim runs out by itself.
func (s *session) failed(ctx context.Context, claim *ledger.Claim, cause error) error {
	if !tracker.Refused(cause) {
		return cause
	}
	return errors.Join(cause, s.save(ctx, func(tx *store.Tx) error { ledger.Release(tx, claim); return nil }))
}
