package outbox

import (
	"cmp"
	"context"
	"log/slog"
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// MaxBatch is the most messages that one round takes.
const MaxBatch = 500

// maxBatchBytes bounds a round's memory. The message that passes it is the round's last.
const maxBatchBytes = 8 << 20

// MaxRefusals is how often the broker may refuse a message before it counts as a dead letter.
const MaxRefusals = 5

// A DeadLetterFunc keeps a message that the broker will not take. tx belongs to the system in the message's
// tenant, and the message leaves the outbox with its commit.
type DeadLetterFunc func(ctx context.Context, tx *store.Tx, m *Message, reason string) error

// Relay moves messages from the outbox to a broker.
type Relay struct {
	DB *store.DB
	// Publish returns, for each message, nil or why the broker refused it. After an error, all are sent again.
	Publish func(context.Context, []*Message) (refusals []error, err error)
	// DeadLetters are by the first word of the routing key. Any other message is tried until the broker takes it.
	DeadLetters map[string]DeadLetterFunc
}

// Round says what one round of the relay did.
type Round struct {
	// Busy means that another relay had the turn, and More that this round was full.
	Busy, More               bool
	Published, Refused, Dead int
	// Reason is why the last refused message was refused.
	Reason error
}

// Round publishes the oldest messages that are due and deletes those that the broker took. It keeps no
// position, so it cannot pass over a transaction that commits late.
func (r *Relay) Round(ctx context.Context) (round Round, err error) {
	t := turn{r.DB, store.NewID()}
	messages, err := store.AcrossTenants(ctx, r.DB, func(tx *store.Tx) ([]*Message, error) {
		due, taken, err := t.take(ctx, tx)
		if round.Busy = due && !taken; !taken {
			return nil, err
		}
		messages, err := oldestDue(ctx, tx)
		if len(messages) == 0 {
			tx.Queue(t.holdFor(0))
		}
		return messages, err
	})
	if err != nil || len(messages) == 0 {
		return round, err
	}

	// The transaction is over, so a slow broker keeps no connection from requests.
	var outcome []store.Query
	stop := t.keep(ctx)
	defer func() {
		stop()
		err = cmp.Or(err, t.end(ctx, outcome...))
	}()
	refusals, err := r.Publish(ctx, messages)
	if err == nil {
		round, outcome = r.settle(ctx, messages, refusals)
	}
	return round, err
}

func oldestDue(ctx context.Context, tx *store.Tx) ([]*Message, error) {
	return store.All[Message](ctx, tx, store.SQL(`
		SELECT id, type, sequence, tenant, created_at, key, body, refusals
		FROM (SELECT *, sum(octet_length(body)) OVER (ORDER BY due_at, sequence) - octet_length(body) AS bytes_before
			FROM (SELECT * FROM outbox WHERE due_at <= now() ORDER BY due_at, sequence LIMIT ?) AS due) AS due
		WHERE bytes_before < ? ORDER BY due_at, sequence`, MaxBatch, maxBatchBytes))
}

// settle returns the statements that record what the broker did with the messages.
func (r *Relay) settle(ctx context.Context, messages []*Message, refusals []error) (round Round, outcome []store.Query) {
	var taken, refused []int64
	bytes := 0
	for i, m := range messages {
		bytes += len(m.Body)
		switch {
		case refusals[i] == nil:
			taken = append(taken, m.Sequence)
		case r.bury(ctx, m, refusals[i]):
			round.Dead++
		default:
			refused, round.Reason = append(refused, m.Sequence), refusals[i]
		}
	}
	round.Published, round.Refused = len(taken), len(refused)
	round.More = len(messages) == MaxBatch || bytes >= maxBatchBytes
	outcome = append(outcome, store.SQL("DELETE FROM outbox WHERE sequence = ANY (?)", taken))
	if len(refused) > 0 {
		// They step aside, for 1 to 256 seconds, so that they hold up nothing else.
		outcome = append(outcome, store.SQL(`UPDATE outbox SET refusals = refusals + 1,
			due_at = clock_timestamp() + interval '1 second' * 2 ^ least(refusals, 8) WHERE sequence = ANY (?)`, refused))
	}
	return round, outcome
}

// bury reports whether a refused message has become a dead letter.
func (r *Relay) bury(ctx context.Context, m *Message, reason error) bool {
	topic, _, _ := strings.Cut(string(m.Key), ".")
	keep := r.DeadLetters[topic]
	if keep == nil || m.Refusals+1 < MaxRefusals {
		return false
	}
	_, err := store.Write(ctx, r.DB, access.System(m.Tenant), func(tx *store.Tx) (struct{}, error) {
		tx.Queue(store.SQL("DELETE FROM outbox WHERE sequence = ?", m.Sequence))
		return struct{}{}, keep(ctx, tx, m, reason.Error())
	})
	if err != nil {
		slog.ErrorContext(ctx, "a dead letter could not be kept and stays in the outbox", "id", m.ID, "error", err)
	}
	return err == nil
}
