import { useQuery } from "@apollo/client/react";
import { useRef } from "react";
import { FilterChoicesDocument, type IssueFilter, type Priority } from "../generated/graphql";
import { priorities, words } from "../ui";

function toFilter(form: FormData): IssueFilter {
  const value = (name: string) => (form.get(name) as string) || undefined;
  const oneOf = (id?: string) => (id ? { in: [id] } : undefined);
  const priority = value("priority") as Priority | undefined;
  return {
    text: value("text"),
    assignee: oneOf(value("assignee")),
    type: oneOf(value("type")),
    label: oneOf(value("label")),
    sprint: oneOf(value("sprint")),
    priority: priority && [priority],
  };
}

export function Filters({ projectId, onChange }: { projectId: string; onChange(filter: IssueFilter): void }) {
  const { data } = useQuery(FilterChoicesDocument, { variables: { projectId } });
  const typing = useRef<number>(undefined);
  const choices = {
    assignee: data?.users.nodes,
    type: data?.project?.space.issueTypes,
    label: data?.project?.space.labels,
    sprint: data?.project?.sprints,
    priority: priorities.map((id) => ({ id, name: words(id) })),
  };

  return (
    <form
      onSubmit={(event) => event.preventDefault()}
      onChange={({ currentTarget }) => {
        clearTimeout(typing.current);
        typing.current = setTimeout(() => onChange(toFilter(new FormData(currentTarget))), 200);
      }}
    >
      <input type="search" name="text" aria-label="Search" placeholder="Search" />
      {Object.entries(choices).map(([name, options]) => (
        <select key={name} name={name} aria-label={`Filter by ${name}`}>
          <option value="">Any {name}</option>
          {options?.map((option) => (
            <option key={option.id} value={option.id}>
              {option.name}
            </option>
          ))}
        </select>
      ))}
    </form>
  );
}
