# One machine, SQLite and a local worker. From the project's root, with DISCORD_TOKEN in .env:
#   docker compose -f deploy/compose.yaml up -d
name: jamline

services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: jamline
    env_file: ../.env
    volumes:
      - data:/data
    init: true
    restart: unless-stopped
    stop_grace_period: 45s
    cap_drop: [ALL]

volumes:
  data:
