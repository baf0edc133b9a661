import { useQuery } from "@apollo/client/react";
import { useState } from "react";
import { WorkspaceDocument } from "../generated/graphql";
import { Chip, Fact, Notice, Time, words } from "../ui";

export function WorkspacePage({ id }: { id: string }) {
  const [chain, setChain] = useState<string>();
  const { data, previousData, error } = useQuery(WorkspaceDocument, {
    variables: { id, chain },
    pollInterval: 5000,
    // A viewer may read the items but not the status, and then gets the one with an error for the other.
    errorPolicy: "all",
  });
  const { trackerItems: items, trackerStatus: status } = (data ?? previousData)?.workspace ?? {};

  return (
    <main className="workspace">
      <section aria-label="Filed items">
        <h2>
          {chain ? `Filed by the run ${chain}` : "Filed items"} <span className="count">{items?.totalCount}</span>
          {chain && (
            <button type="button" className="end link" onClick={() => setChain(undefined)}>
              Show all
            </button>
          )}
        </h2>
        <table>
          <thead>
            <tr>
              <th>Item</th>
              <th>Filed under</th>
              <th>Runs</th>
            </tr>
          </thead>
          <tbody>
            {items?.nodes.map((item) => (
              <tr key={item.id}>
                <td>
                  <a href={item.link ?? undefined}>{item.name}</a> {item.deleted && <Chip>Deleted</Chip>}
                </td>
                <td>{item.key}</td>
                <td>
                  {item.chains.map((run) => (
                    <button key={run} type="button" className="link" onClick={() => setChain(run)}>
                      {run}
                    </button>
                  ))}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      <section aria-label="Connector">
        <h2>Connector</h2>
        {error && <Notice>{error.message}</Notice>}
        {status && (
          <dl>
            <Fact name="Bound to">
              {status.binding && `${words(status.binding.tracker)}, ${status.binding.project}`}
            </Fact>
            <Fact name="Switch">{status.enabled ? "On" : "Off"}</Fact>
            <Fact name="Last read">
              <Time at={status.reading?.readAt} />
            </Fact>
            <Fact name="Last sweep">
              <Time at={status.reading?.sweptAt} />
            </Fact>
            <Fact name="Last error">{status.lastError}</Fact>
            <Fact name="Items filed">{status.filedCount}</Fact>
            <Fact name="Dead letters">{status.deadLetters.totalCount}</Fact>
            {status.writes.map(({ itemId, name, count }) => (
              <Fact key={itemId} name={`Writes to ${name ?? itemId}`}>
                {count} of {status.writeCap} in {status.writeCapWindowSeconds / 60} minutes
              </Fact>
            ))}
          </dl>
        )}
      </section>
    </main>
  );
}
