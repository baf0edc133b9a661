package graph

import (
	"context"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/board"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/project"
)

type boardResolver struct{ *root }

func (r *root) Board() exec.BoardResolver { return boardResolver{r} }

type boardColumnResolver struct{ *root }

func (r *root) BoardColumn() exec.BoardColumnResolver { return boardColumnResolver{r} }

func (queryResolver) Board(ctx context.Context, ref string) (*board.Board, error) {
	return board.Boards.Lookup(ctx, reader(ctx), ref)
}

func (projectResolver) Boards(ctx context.Context, projects []*project.Project) ([][]*board.Board, error) {
	return owned(ctx, board.Boards, projects, store.IDOf)
}

func (boardResolver) Project(ctx context.Context, boards []*board.Board) ([]*project.Project, error) {
	return one(ctx, project.Projects, boards, func(b *board.Board) store.ID { return b.ProjectID })
}

func (boardResolver) Columns(ctx context.Context, boards []*board.Board) ([][]*board.Column, error) {
	return owned(ctx, board.Columns, boards, store.IDOf)
}

func (boardColumnResolver) Statuses(ctx context.Context, columns []*board.Column) ([][]*catalog.Status, error) {
	return many(ctx, catalog.Statuses, columns, func(c *board.Column) []store.ID { return c.StatusIDs })
}

func (boardColumnResolver) PrimaryStatus(ctx context.Context, columns []*board.Column) ([]*catalog.Status, error) {
	return one(ctx, catalog.Statuses, columns, func(c *board.Column) store.ID { return c.PrimaryStatusID })
}

func (mutationResolver) CreateBoard(ctx context.Context, in board.CreateInput) (*model.BoardPayload, error) {
	saved, err := write(ctx, board.Create, in)
	return &model.BoardPayload{Board: saved}, err
}

func (mutationResolver) UpdateBoard(ctx context.Context, in board.UpdateInput) (*model.BoardPayload, error) {
	saved, err := write(ctx, board.Update, in)
	return &model.BoardPayload{Board: saved}, err
}

func (mutationResolver) DeleteBoard(ctx context.Context, in store.ByRef) (*model.DeletePayload, error) {
	return deleted(write(ctx, board.Delete, in))
}
