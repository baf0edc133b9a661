import { useQuery } from "@apollo/client/react";
import { BoardPage } from "./board/BoardPage";
import { token } from "./client";
import { NavigationDocument } from "./generated/graphql";
import { Avatar, Notice } from "./ui";
import { WorkspacePage } from "./workspace/WorkspacePage";

export function App() {
  const { data, error } = useQuery(NavigationDocument, { skip: !token });
  if (!token || error) {
    return <Notice>{error?.message} To sign in, open this page with #token=… from docket token.</Notice>;
  }
  if (!data) return null;

  const projects = data.spaces.flatMap((space) => space.projects.nodes);
  const address = new URLSearchParams(location.search);
  const workspace = address.get("workspace");
  const issue = address.get("issue") ?? undefined;
  const project = workspace ? undefined : (address.get("project") ?? issue?.split("-")[0] ?? projects[0]?.key);

  return (
    <>
      <nav>
        <strong>Docket</strong>
        {projects.map(({ key, name }) => (
          <a key={key} href={`?project=${key}`} aria-current={key === project}>
            {name}
          </a>
        ))}
        {data.workspaces.map(({ key }) => (
          <a key={key} href={`?workspace=${key}`} aria-current={key === workspace}>
            Workspace {key}
          </a>
        ))}
        <span className="end">{data.viewer.name}</span>
        <Avatar person={data.viewer} />
      </nav>
      {workspace && <WorkspacePage id={workspace} />}
      {project && <BoardPage projectId={project} issueKey={issue} />}
      {!workspace && !project && <Notice>This token sees no project.</Notice>}
    </>
  );
}
