# Untested: no container engine has run this file.
# Two replicas on PostgreSQL and Redis, at 127.0.0.1:7700 and 127.0.0.1:7701. See docs/install.md.
name: andon

x-replica: &replica
  build: {context: .., dockerfile: packaging/Dockerfile}
  restart: unless-stopped
  # A server that is told to stop gives its requests 15 seconds, and then its jobs 5.
  stop_grace_period: 30s
  environment:
    ANDON_DATABASE_URL: postgres://andon:${POSTGRES_PASSWORD:?set it to letters and digits}@postgres/andon?sslmode=disable
    ANDON_REDIS_URL: redis://redis:6379
    ANDON_OWNER_TOKEN: ${ANDON_OWNER_TOKEN:?set it to 32 or more random characters}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  # Each replica's volume holds its own signing key.
  andon-1:
    <<: *replica
    ports: ["127.0.0.1:7700:7700"]
    volumes: ["andon-1:/data"]
  andon-2:
    <<: *replica
    ports: ["127.0.0.1:7701:7700"]
    volumes: ["andon-2:/data"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: andon
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to letters and digits}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server that sets up a new volume does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=andon]
      interval: 2s
      retries: 30

  # Redis only wakes the replicas, so it keeps nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  andon-1:
  andon-2:
  postgres:
