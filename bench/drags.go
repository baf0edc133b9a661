package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/jackc/pgx/v5"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/seed"
	"github.com/docket/docket/store"
)

// dragger drops random cards into random columns, so four drags in five change the status as well as the rank.
// Cards with even numbers move and those with odd numbers are dropped on, so every drop names a card that is really there.
type dragger struct {
	project *seed.Project
	columns []seed.Column
	cards   []store.ID
	anchors [][]store.ID
}

func (r *rig) dragger(ctx context.Context, s *site, of project) (*dragger, error) {
	p, err := r.project(ctx, s, of)
	if err != nil {
		return nil, err
	}
	d := &dragger{project: p}
	for _, column := range p.Boards[0].Columns {
		var halves [2][]store.ID
		for parity := range halves {
			rows, _ := s.owner.Query(ctx, "SELECT id FROM docket.issue WHERE project_id = $1 AND status_id = ANY ($2) AND number % 2 = $3",
				p.ID, store.Map(column.Statuses, func(s seed.Named) store.ID { return s.ID }), parity)
			if halves[parity], err = pgx.CollectRows(rows, pgx.RowTo[store.ID]); err != nil {
				return nil, err
			}
		}
		if len(halves[1]) > 0 {
			d.columns, d.cards, d.anchors = append(d.columns, column), append(d.cards, halves[0]...), append(d.anchors, halves[1])
		}
	}
	return d, nil
}

// drags is the source of a dragger's requests.
func (r *rig) drags(ctx context.Context, s *site, of project) (func([]byte) load.Request, error) {
	d, err := r.dragger(ctx, s, of)
	return d.next, err
}

func anyOf[T any](all []T) T { return all[rand.IntN(len(all))] }

func (d *dragger) next(buffer []byte) load.Request {
	return d.drop(buffer, anyOf(d.cards), rand.IntN(len(d.columns)), rand.Int())
}

// circuit returns drags that take one card from column to column. A random drop may leave its card where it was, and tell no subscriber.
func (d *dragger) circuit() func() load.Request {
	column := 0 // The first card starts there.
	return func() load.Request {
		column = (column + 1) % len(d.columns)
		return d.drop(nil, d.cards[0], column, rand.Int())
	}
}

func (d *dragger) drop(buffer []byte, card store.ID, column, anchor int) load.Request {
	return load.Request{Body: fmt.Appendf(buffer, `{"query":"mutation ($input: MoveIssueInput!) { moveIssue(input: $input) `+
		`{ issue { id rank version status { id name } } } }","variables":{"input":{"id":"%s","columnId":"%s","afterId":"%s"}}}`,
		card, d.columns[column].ID, d.anchors[column][anchor%len(d.anchors[column])])}
}
