import { useMutation, useQuery, useReactiveVar } from "@apollo/client/react";
import { useCallback, useEffect, useState } from "react";
import { client, connected } from "../client";
import { AddCardDocument, BoardsDocument, type IssueFilter } from "../generated/graphql";
import { IssuePanel } from "../issue/IssuePanel";
import { Notice } from "../ui";
import { Columns } from "./Columns";
import { Filters } from "./Filters";
import { useLiveBoard } from "./useLiveBoard";

// Reads the panel's query again if it shows the issue that changed.
function onIssueChanged(id: string) {
  client
    .refetchQueries({
      include: "active",
      onQueryUpdated: (query) => query.queryName === "Issue" && query.getCurrentResult().data?.issue?.id === id,
    })
    .catch(() => {}); // The panel shows its own errors.
}

export function BoardPage({ projectId, issueKey }: { projectId: string; issueKey?: string }) {
  const [filter, setFilter] = useState<IssueFilter>({});
  const [openId, setOpenId] = useState(issueKey);
  const [error, onError] = useState<Error>();
  const live = useReactiveVar(connected);
  const { data, error: unlisted } = useQuery(BoardsDocument, { variables: { projectId } });
  const boards = data?.project?.boards ?? [];
  const [chosenId, choose] = useState<string>();
  const boardId = chosenId ?? boards[0]?.id;
  const { board, pending, loadMore, move } = useLiveBoard(boardId, filter, { onIssueChanged, onError });
  const [addCard] = useMutation(AddCardDocument);
  const close = useCallback(() => setOpenId(undefined), []);

  useEffect(() => {
    const timer = error && setTimeout(onError, 8000, undefined);
    return () => clearTimeout(timer);
  }, [error]);

  function add(form: FormData) {
    addCard({ variables: { input: { projectId, title: form.get("title") as string } } }).then(
      ({ data }) => setOpenId(data?.createIssue?.issue.id),
      onError,
    );
  }

  return (
    <main className="board-page">
      <header className="toolbar">
        {boards.length > 1 && (
          <select aria-label="Board" value={boardId} onChange={(e) => choose(e.target.value)}>
            {boards.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        )}
        <Filters projectId={projectId} onChange={setFilter} />
        <span className="end live" data-live={live}>
          {live ? "Live" : "Connecting"}
        </span>
        <form action={add}>
          <input name="title" aria-label="New issue" placeholder="New issue" required />
          <button type="submit">Add</button>
        </form>
      </header>
      {unlisted && <Notice>{unlisted.message}</Notice>}
      {data && !boardId && <Notice>There is no board for the project {projectId}.</Notice>}
      {board === null && <Notice>This board has been deleted.</Notice>}
      {board && (
        <Columns
          board={board}
          pending={pending}
          onMove={(drop) => move(drop).catch(onError)}
          onLoadMore={(column) => loadMore(column).catch(onError)}
          onOpen={setOpenId}
        />
      )}
      {openId && <IssuePanel key={openId} id={openId} onOpen={setOpenId} onClose={close} onError={onError} />}
      {error && (
        <p className="toast" role="alert">
          {error.message}
        </p>
      )}
    </main>
  );
}
