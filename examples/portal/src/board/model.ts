// What the board knows, and how each answer from the server changes it. Cards are kept apart from
// columns: a card's status and rank alone say where it shows, so no answer can put it in two places.
import type { CardFragment as Card, ColumnFragment, CountsQuery, PageFragment } from "../generated/graphql";

export interface Column extends Omit<ColumnFragment, "issues"> {
  count: number;
  /** Where the loaded cards end, while the column has more. */
  more?: { cursor: string | null; rank: string };
}

/** A drop, named as moveIssue takes it. */
export interface Move {
  id: string;
  columnId: string;
  afterId?: string;
  beforeId?: string;
}

export interface Board {
  columns: Column[];
  /** Null marks a card that is gone, so that a slower answer cannot bring it back. */
  cards: ReadonlyMap<string, Card | null>;
}

export function loaded(columns: ColumnFragment[]): Board {
  const empty: Board = { columns: columns.map(({ issues, ...column }) => ({ ...column, count: 0 })), cards: new Map() };
  return columns.reduce((board, column) => withPage(board, column.id, column.issues), empty);
}

export function withPage(board: Board, columnId: string, { nodes, pageInfo, totalCount }: PageFragment): Board {
  const more = pageInfo.hasNextPage ? { cursor: pageInfo.endCursor, rank: nodes[nodes.length - 1].rank } : undefined;
  return withColumn(withCards(board, nodes), columnId, { count: totalCount, more });
}

export function withCounts(board: Board, counts: CountsQuery): Board {
  const columns = counts.board?.columns ?? [];
  return columns.reduce((next, { id, issues }) => withColumn(next, id, { count: issues.totalCount }), board);
}

/** Applies a change from the stream, which comes in order and so has the last word on what exists. */
export function withChange(board: Board, id: string, card: Card | null): Board {
  const known = board.cards.get(id);
  return known && card ? withCards(board, [card]) : { ...board, cards: new Map(board.cards).set(id, card) };
}

/** Applies the answer to a drop. A card dropped below the last loaded one extends what is loaded. */
export function withMove(board: Board, { columnId, afterId }: Move, card: Card): Board {
  const next = withCards(board, [card]);
  const more = board.columns.find(({ id }) => id === columnId)?.more;
  const extend = more && afterId && card.rank > more.rank;
  return extend ? withColumn(next, columnId, { more: { ...more, rank: card.rank } }) : next;
}

function withCards(board: Board, incoming: Card[]): Board {
  const cards = new Map(board.cards);
  for (const card of incoming) {
    const known = cards.get(card.id);
    if (known === undefined || (known && card.version >= known.version)) cards.set(card.id, card);
  }
  return { ...board, cards };
}

function withColumn(board: Board, id: string, change: Partial<Column>): Board {
  return { ...board, columns: board.columns.map((column) => (column.id === id ? { ...column, ...change } : column)) };
}

const holds = (column: Column, card: Card) => column.statuses.some(({ id }) => id === card.status.id);

/** Whether the workflow lets the card into the column. */
export const accepts = (column: Column, card: Card) =>
  holds(column, card) || card.reachableStatuses.some(({ id }) => id === column.primaryStatus.id);

/** The cards that a column shows, with the drops that the server has yet to answer laid over them. */
export function cardsOf(board: Board, column: Column, pending: Move[]): Card[] {
  let cards = [...board.cards.values()]
    .filter((card) => card !== null)
    .filter((card) => card.matches && holds(column, card) && (!column.more || card.rank <= column.more.rank))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1));
  for (const move of pending) {
    const card = board.cards.get(move.id);
    cards = cards.filter(({ id }) => id !== move.id);
    if (card && move.columnId === column.id) {
      cards.splice(cards.findIndex(({ id }) => id === move.afterId) + 1, 0, card);
    }
  }
  return cards;
}
