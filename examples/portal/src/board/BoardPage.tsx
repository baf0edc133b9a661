import { useMutation, useReactiveVar } from "@apollo/client/react";
import { useCallback, useEffect, useState } from "react";
import { client, connected } from "../client";
import { AddCardDocument, type IssueFilter } from "../generated/graphql";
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
  const { board, pending, loadMore, move } = useLiveBoard(projectId, filter, { onIssueChanged, onError });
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
        <Filters projectId={projectId} onChange={setFilter} />
        <span className="end live" data-live={live}>
          {live ? "Live" : "Connecting"}
        </span>
        <form action={add}>
          <input name="title" aria-label="New issue" placeholder="New issue" required />
          <button type="submit">Add</button>
        </form>
      </header>
      {board === null && <Notice>There is no board for the project {projectId}.</Notice>}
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
