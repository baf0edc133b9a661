asyncapi: 3.0.0
info:
  title: Docket events
  version: 1.0.0
  description: |
    Every committed change is published at least once, as persistent JSON. A repeat has the same `id` and the
    same body. Messages may arrive out of order; `sequence` restores it. Later versions may add properties and
    routing keys, so ignore those that you do not know.
defaultContentType: application/json

channels:
  events:
    address: "{routingKey}"
    description: The exchange. Bind a queue of your own to it.
    parameters:
      routingKey:
        description: What happened. Each message lists its keys in `x-routing-keys`.
    bindings:
      amqp:
        is: routingKey
        exchange: { name: docket.events, type: topic, durable: true, autoDelete: false }
    messages:
      IssueIndexEvent: { $ref: "#/components/messages/IssueIndexEvent" }
      IssueDeleteIndexEvent: { $ref: "#/components/messages/IssueDeleteIndexEvent" }
      CommentIndexEvent: { $ref: "#/components/messages/CommentIndexEvent" }
      IssueReorderEvent: { $ref: "#/components/messages/IssueReorderEvent" }
      ProjectChangeEvent: { $ref: "#/components/messages/ProjectChangeEvent" }
      TrackerEvent: { $ref: "#/components/messages/TrackerEvent" }
  searchIndex:
    address: docket.search-index
    description: |
      The search service's quorum queue, which Docket declares where `DOCKET_SEARCH_URL` is set, and binds to every key of these messages.
      A message that is rejected, or handed back more than 20 times, goes to the queue `docket.search-index.dead`.
    bindings:
      amqp:
        is: queue
        queue: { name: docket.search-index, durable: true, exclusive: false, autoDelete: false }
    messages:
      IssueIndexEvent: { $ref: "#/components/messages/IssueIndexEvent" }
      IssueDeleteIndexEvent: { $ref: "#/components/messages/IssueDeleteIndexEvent" }
      CommentIndexEvent: { $ref: "#/components/messages/CommentIndexEvent" }

operations:
  publishEvents:
    action: send
    channel: { $ref: "#/channels/events" }
    bindings:
      amqp: { deliveryMode: 2, timestamp: true }
  feedSearchIndex:
    action: send
    channel: { $ref: "#/channels/searchIndex" }

components:
  messages:
    IssueIndexEvent:
      summary: A live issue, as the change left it.
      x-routing-keys: [issue.created, issue.updated, issue.status_changed, issue.restored, issue.transferred, reindex.issue]
      headers: { $ref: "#/components/schemas/Headers" }
      payload:
        allOf:
          - $ref: "#/components/schemas/Subject"
          - required: [key, title, description, typeId, statusId, formerStatusId, priority, assigneeId, parentId, commentsFollow]
            properties:
              type: { const: IssueIndexEvent }
              key: { type: string, examples: [WEB-12] }
              title: { type: string }
              description: { type: [string, "null"], description: Markdown. }
              typeId: { type: string, format: uuid }
              statusId: { type: string, format: uuid }
              formerStatusId: { type: [string, "null"], format: uuid, description: Set where this change moved it to another status. }
              priority: { enum: [NONE, LOW, MEDIUM, HIGH, URGENT] }
              assigneeId: { type: [string, "null"], format: uuid }
              parentId: { type: [string, "null"], format: uuid }
              commentsFollow:
                type: boolean
                description: |
                  True on a restore and in a reindex. Drop the issue's comments of a lower `sequence`:
                  all that exist are sent again under `reindex.comment`.
    IssueDeleteIndexEvent:
      summary: The issue is in the trash. Drop it, and its comments of a lower `sequence`.
      x-routing-keys: [issue.deleted, reindex.issue]
      headers: { $ref: "#/components/schemas/Headers" }
      payload:
        allOf:
          - $ref: "#/components/schemas/Subject"
          - properties:
              type: { const: IssueDeleteIndexEvent }
    CommentIndexEvent:
      summary: A comment, as the change left it.
      x-routing-keys: [comment.created, comment.updated, comment.deleted, reindex.comment]
      headers: { $ref: "#/components/schemas/Headers" }
      payload:
        allOf:
          - $ref: "#/components/schemas/Subject"
          - required: [commentId, body, deleted]
            properties:
              type: { const: CommentIndexEvent }
              commentId: { type: string, format: uuid }
              body: { type: string, description: Markdown. Empty where the comment is deleted. }
              deleted: { type: boolean }
    IssueReorderEvent:
      summary: The issue's rank changed and nothing else.
      x-routing-keys: [issue.reordered]
      headers: { $ref: "#/components/schemas/Headers" }
      payload:
        allOf:
          - $ref: "#/components/schemas/Subject"
          - properties:
              type: { const: IssueReorderEvent }
    ProjectChangeEvent:
      summary: The project's settings, boards, sprints or catalogs changed.
      x-routing-keys: [project.changed]
      headers: { $ref: "#/components/schemas/Headers" }
      payload:
        allOf:
          - $ref: "#/components/schemas/Origin"
          - properties:
              type: { const: ProjectChangeEvent }
    TrackerEvent:
      summary: A person changed an item in a workspace's tracker. It has the id that `Workspace.trackerEvents` shows.
      x-routing-keys: [tracker.item_created, tracker.item_changed, tracker.item_commented, tracker.item_removed]
      headers: { $ref: "#/components/schemas/Headers" }
      payload:
        allOf:
          - $ref: "#/components/schemas/Envelope"
          - required: [workspaceId, workspace, tracker, project, kind, itemId, itemName, key, chain, field, from, to]
            properties:
              type: { const: TrackerEvent }
              workspaceId: { type: string, format: uuid }
              workspace: { type: string, description: The workspace's key. }
              tracker: { enum: [DOCKET, PLANE, GITHUB, GITEA] }
              project: { type: string, description: As the binding names it. }
              kind: { enum: [ITEM_CREATED, ITEM_CHANGED, ITEM_COMMENTED, ITEM_REMOVED] }
              itemId: { type: string, description: The tracker's own id. }
              itemName: { type: string, examples: [OPS-12] }
              key: { type: [string, "null"], description: Set where the workspace filed the item. }
              chain: { type: [string, "null"], description: The run that filed it. }
              field: { enum: [title, description, state, priority, labels, assignees, null] }
              from: { type: [string, "null"] }
              to: { type: [string, "null"], description: "The new value, a new item's title, or a comment's body." }

  schemas:
    Headers:
      type: object
      required: [tenant]
      properties:
        tenant: { type: string }
    Envelope:
      type: object
      required: [id, type, sequence, tenant, occurredAt]
      properties:
        id: { type: string, format: uuid, description: Also the AMQP property `message_id`. }
        type: { type: string, description: The message's name. Also the AMQP property `type`. }
        sequence:
          type: integer
          minimum: 1
          description: |
            Of two messages about one issue or its comments, the one with the higher sequence is the newer, across
            deletions, transfers and reindexing. It has gaps, and says nothing about the order of different projects.
        tenant: { type: string, description: Other ids are unique only within it. }
        occurredAt: { type: string, format: date-time }
    Origin:
      allOf:
        - $ref: "#/components/schemas/Envelope"
        - required: [spaceId, projectId, actor]
          properties:
            spaceId: { type: string, format: uuid }
            projectId: { type: string, format: uuid }
            actor:
              type: [object, "null"]
              description: Who made the change. Null for a background job or a command.
              required: [id, subject]
              properties:
                id: { type: string, format: uuid }
                subject: { type: string, description: The `sub` of their tokens. }
    Subject:
      allOf:
        - $ref: "#/components/schemas/Origin"
        - required: [issueId, version]
          properties:
            issueId: { type: string, format: uuid }
            version: { type: integer, description: "`Issue.version` after the change. A comment leaves it as it is." }
