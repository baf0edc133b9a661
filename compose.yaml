# Docket with PostgreSQL and RabbitMQ on one host. docs/operations.md says how to start it.
name: docket

services:
  docket:
    build: .
    environment:
      DOCKET_DATABASE_URL: postgres://docket:${POSTGRES_PASSWORD:?set it in .env}@postgres/docket?sslmode=disable
      DOCKET_AMQP_URL: amqp://docket:${RABBITMQ_PASSWORD:?set it in .env}@rabbitmq/
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - docket:/var/lib/docket
    depends_on:
      postgres:
        condition: service_healthy
      # Events wait in the outbox until the broker is up.
      rabbitmq:
        condition: service_started
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    # No newer than the pg_dump in the Dockerfile.
    image: postgres:17
    environment:
      POSTGRES_USER: docket
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image's first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=docket]
      interval: 2s
      retries: 30
    restart: unless-stopped

  rabbitmq:
    image: rabbitmq:4
    # RabbitMQ files its data under its host's name.
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: docket
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?set it in .env}
    volumes:
      - rabbitmq:/var/lib/rabbitmq
    restart: unless-stopped

volumes:
  docket:
  postgres:
  rabbitmq:
