import { useMutation, useQuery } from "@apollo/client/react";
import { useEffect, useState } from "react";
import {
  AddCommentDocument,
  EditIssueDocument,
  IssueDocument,
  type IssuePatch,
  type Priority,
  type RelatedFragment,
} from "../generated/graphql";
import { Fact, Notice, priorities, Time, words } from "../ui";

interface Props {
  id: string;
  onOpen(id: string): void;
  onClose(): void;
  onError(error: Error): void;
}

/** Shows one issue. The board's stream has it read again when someone else changes it. */
export function IssuePanel({ id, onOpen, onClose, onError }: Props) {
  const { data, error } = useQuery(IssueDocument, { variables: { id }, fetchPolicy: "cache-and-network" });
  const [editIssue] = useMutation(EditIssueDocument, { refetchQueries: [IssueDocument] });
  const edit = (patch: IssuePatch) => editIssue({ variables: { id, patch } }).catch(onError);
  const issue = data?.issue;

  useEffect(() => {
    const closeOnEscape = ({ key }: KeyboardEvent) => key === "Escape" && onClose();
    addEventListener("keydown", closeOnEscape);
    return () => removeEventListener("keydown", closeOnEscape);
  }, [onClose]);

  const related = (key: string, name: string, other: RelatedFragment) => (
    <Fact key={key} name={name}>
      <button type="button" className="link" onClick={() => onOpen(other.id)}>
        {other.key} {other.title}
      </button>
    </Fact>
  );

  return (
    <aside className="panel" aria-label="Issue">
      <header>
        {issue && `${issue.type.name} ${issue.key}`}
        <button type="button" className="end link" onClick={onClose}>
          Close
        </button>
      </header>
      {error && <Notice>{error.message}</Notice>}
      {issue === null && <Notice>This issue has been deleted.</Notice>}
      {issue && (
        <>
          <h2>{issue.title}</h2>
          <p className="text">{issue.description}</p>
          <dl>
            <Fact name="Status">
              <select aria-label="Status" value={issue.status.id} onChange={(e) => edit({ statusId: e.target.value })}>
                {[issue.status, ...issue.reachableStatuses].map((status) => (
                  <option key={status.id} value={status.id}>
                    {status.name}
                  </option>
                ))}
              </select>
            </Fact>
            <Fact name="Priority">
              <select
                aria-label="Priority"
                value={issue.priority}
                onChange={(e) => edit({ priority: e.target.value as Priority })}
              >
                {priorities.map((priority) => (
                  <option key={priority} value={priority}>
                    {words(priority)}
                  </option>
                ))}
              </select>
            </Fact>
            <Fact name="Assignee">{issue.assignee?.name}</Fact>
            <Fact name="Reporter">{issue.reporter?.name}</Fact>
            <Fact name="Sprint">{issue.sprint?.name}</Fact>
            <Fact name="Due">{issue.dueDate}</Fact>
            {issue.customFields.map((value) => (
              <Fact key={value.id} name={value.field.name}>
                {value.display}
              </Fact>
            ))}
            {issue.parent && related("parent", "Parent", issue.parent)}
            {issue.children.nodes.map((child) => related(child.id, "Child", child))}
            {issue.links.map(({ id, type, direction, issue }) =>
              related(id, direction === "OUTWARD" ? type.outward : type.inward, issue),
            )}
          </dl>

          <h3>Comments ({issue.comments.totalCount})</h3>
          {issue.comments.nodes.map((comment) => (
            <div key={comment.id} className="comment">
              <b>{comment.author?.name}</b> <Time at={comment.createdAt} />
              <p className="text">{comment.body}</p>
            </div>
          ))}
          <CommentForm issueId={id} onError={onError} />

          <h3>History</h3>
          <ol className="history" reversed>
            {issue.activity.nodes.toReversed().map(({ id, kind, fieldName, from, to, actor, createdAt }) => (
              <li key={id}>
                {kind === "FIELD_CHANGED" ? fieldName : words(kind)}
                {(from || to) && `: ${from ? `${from.text} → ` : ""}${to?.text ?? "none"}`}
                <small>
                  {actor?.name} · <Time at={createdAt} />
                </small>
              </li>
            ))}
          </ol>
        </>
      )}
    </aside>
  );
}

function CommentForm({ issueId, onError }: { issueId: string } & Pick<Props, "onError">) {
  const [body, setBody] = useState("");
  const [addComment, { loading }] = useMutation(AddCommentDocument, { refetchQueries: [IssueDocument] });
  const send = () => addComment({ variables: { input: { issueId, body } } }).then(() => setBody(""), onError);
  return (
    <form action={send}>
      <textarea
        aria-label="Comment"
        placeholder="Write a comment"
        value={body}
        onChange={(e) => setBody(e.target.value)}
        required
      />
      <button type="submit" disabled={loading}>
        Send
      </button>
    </form>
  );
}
