# PostgreSQL, NATS and any number of workers. Put DISCORD_TOKEN and POSTGRES_PASSWORD (letters and
# digits) in .env, then from the project's root:
#   docker compose --env-file .env -f deploy/compose.scaled.yaml up -d --scale worker=3
# No port is published: NATS and PostgreSQL can be reached only by these containers.
name: jamline-scaled

x-jamline: &jamline
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 45s
  cap_drop: [ALL]

services:
  bot:
    <<: *jamline
    env_file: ../.env
    environment:
      JAMLINE_DATABASE_URL: postgresql://jamline:${POSTGRES_PASSWORD:?Put it in .env}@postgres/jamline
      JAMLINE_NATS_URL: nats://nats:4222
    volumes:
      - data:/data
    depends_on:
      nats:
        condition: service_started
      postgres:
        condition: service_healthy

  worker:
    <<: *jamline
    command: [worker]
    environment:
      JAMLINE_NATS_URL: nats://nats:4222
      JAMLINE_THREADS: "2"
    volumes:
      - models:/data
    depends_on: [nats]

  nats:
    image: nats:2-alpine
    command: [--jetstream]
    restart: unless-stopped

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: jamline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=jamline]
      interval: 5s
    restart: unless-stopped

volumes:
  data:
  models:
  postgres:
