import { CombinedGraphQLErrors } from "@apollo/client";
import { useEffect, useRef, useState } from "react";
import { auditTime, catchError, defer, EMPTY, NEVER, repeat, retry, switchMap, takeWhile, tap } from "rxjs";
import { client } from "../client";
import {
  BoardDocument,
  type ChangeKind,
  ChangesDocument,
  CountsDocument,
  type IssueFilter,
  MoreCardsDocument,
  MoveCardDocument,
} from "../generated/graphql";
import * as model from "./model";

const pageSize = 20;
const largestPage = 250;
const retryDelay = 1000;

// The model is the board's cache: it orders answers by version, which Apollo's does not.
const fetchPolicy = "no-cache";

// Any other kind, known today or not, means that the board must be loaded again.
const cardChanges: ChangeKind[] = [
  "ISSUE_CREATED",
  "ISSUE_UPDATED",
  "ISSUE_MOVED",
  "ISSUE_DELETED",
  "ISSUE_RESTORED",
  "ISSUE_TRANSFERRED",
  "COMMENTS_CHANGED",
];

/** Every change after the cursor, across lost connections. Ends when only a new load can catch up. */
function changesAfter(after: string, projectId: string, filter: IssueFilter) {
  return defer(() => client.subscribe({ query: ChangesDocument, variables: { projectId, after, filter }, fetchPolicy }))
    .pipe(repeat({ delay: retryDelay }))
    .pipe(
      takeWhile(({ data, error }) =>
        data ? cardChanges.includes(data.projectChanges.kind) : !CombinedGraphQLErrors.is(error),
      ),
      switchMap(({ data }) => (data ? [data.projectChanges] : [])),
      tap(({ cursor }) => {
        after = cursor;
      }),
    );
}

interface Listeners {
  onIssueChanged(id: string): void;
  onError(error: Error): void;
}

/** Loads a board and keeps it current. The board is null once it has been deleted. */
export function useLiveBoard(boardId: string | undefined, filter: IssueFilter, { onIssueChanged, onError }: Listeners) {
  const [board, setBoard] = useState<model.Board | null>();
  const [pending, setPending] = useState<model.Move[]>([]);
  const first = useRef(pageSize);
  // Counts loads, so that an answer for an earlier filter or earlier ranks is dropped.
  const loads = useRef(0);

  useEffect(() => {
    if (!boardId) return;
    const following = defer(() =>
      client.query({ query: BoardDocument, variables: { boardId, filter, first: first.current }, fetchPolicy }),
    )
      .pipe(
        tap({ error: onError }),
        retry({ delay: 5 * retryDelay }),
        switchMap(({ data }) => {
          const shown = data?.board;
          loads.current++;
          setBoard(shown ? model.loaded(shown.columns) : null);
          if (!shown) return NEVER;

          return changesAfter(shown.project.changeCursor, shown.project.id, filter).pipe(
            tap(({ issueId, issue }) => {
              if (!issueId) return;
              setBoard((board) => board && model.withChange(board, issueId, issue));
              onIssueChanged(issueId);
            }),
            auditTime(250),
            switchMap(() => counts(boardId, filter)),
            tap(({ data }) => setBoard((board) => board && model.withCounts(board, data ?? { board: null }))),
          );
        }),
        repeat({ delay: retryDelay }),
      )
      .subscribe();
    return () => following.unsubscribe();
  }, [boardId, filter, onIssueChanged, onError]);

  /** Answers a function that changes the board, unless it has been loaded again by then. */
  function updater() {
    const load = loads.current;
    return (change: (board: model.Board) => model.Board) =>
      load === loads.current && setBoard((board) => board && change(board));
  }

  async function loadMore({ id: columnId, more }: model.Column) {
    const update = updater();
    const variables = { columnId, filter, first: pageSize, after: more?.cursor };
    const { data } = await client.query({ query: MoreCardsDocument, variables, fetchPolicy });
    const column = data?.node;
    if (column?.__typename === "BoardColumn") update((board) => model.withPage(board, columnId, column.issues));
    first.current = Math.min(first.current + pageSize, largestPage);
  }

  /** Shows the drop at once. If the server refuses it, the card falls back to where its status and rank put it. */
  async function move(input: model.Move) {
    const update = updater();
    setPending((moves) => [...moves, input]);
    try {
      const { data } = await client.mutate({ mutation: MoveCardDocument, variables: { input, filter }, fetchPolicy });
      const card = data?.moveIssue?.issue;
      if (card) update((board) => model.withMove(board, input, card));
    } finally {
      setPending((moves) => moves.filter((other) => other !== input));
    }
  }

  return { board, pending, loadMore, move };
}

function counts(boardId: string, filter: IssueFilter) {
  return defer(() => client.query({ query: CountsDocument, variables: { boardId, filter }, fetchPolicy })).pipe(
    retry({ count: 5, delay: retryDelay }),
    catchError(() => EMPTY),
  );
}
