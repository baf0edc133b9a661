openapi: 3.1.0
info:
  title: Docket search service
  version: 1.0.0
  description: |
    What a search service answers so that Docket can delegate `searchIssues` to it. The path is relative to
    `DOCKET_SEARCH_URL`. The service builds its index from the queue that asyncapi.yaml describes.

    Docket keeps the order of the hits and loads each from its own database, where it also applies the caller's
    filter. It drops a hit that is deleted, unknown or out of the caller's reach. It follows no redirect.
security:
  - token: []
paths:
  /search:
    post:
      operationId: search
      summary: Find issues, the best match first.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Request"
      responses:
        "200":
          description: One page of hits, in at most 1 MiB.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Answer"
        "400":
          description: The service cannot answer this query. Docket searches its database for this call alone. So does 422.
        default:
          description: The service is down. Docket searches its database until a later request succeeds.
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: The value of `DOCKET_SEARCH_TOKEN`.
  schemas:
    Request:
      type: object
      required: [query, tenant, allSpaces, spaceIds, offset, limit]
      properties:
        query:
          type: string
          minLength: 1
          description: The words that the user typed, without the conditions, which Docket applies. A phrase keeps its double quotes. A word may be an issue's key.
        tenant:
          type: string
          description: Only this tenant's issues may be answered.
        allSpaces:
          type: boolean
          description: Whether the caller may read every space of the tenant.
        spaceIds:
          type: array
          items: { type: string, format: uuid }
          description: The spaces that the caller may read, where `allSpaces` is false. An empty list then matches nothing.
        offset:
          type: integer
          minimum: 0
          maximum: 10000
          description: How many hits to skip. Hits that score the same must keep a fixed order.
        limit:
          type: integer
          minimum: 1
          maximum: 1000
    Answer:
      type: object
      required: [hits, hasMore]
      properties:
        hits:
          type: array
          description: At most `limit`, with each issue once. A match in a comment is a hit on its issue.
          items:
            type: object
            required: [issueId]
            properties:
              issueId: { type: string, format: uuid }
        hasMore:
          type: boolean
          description: Whether further hits follow these. Never true with no hits.
