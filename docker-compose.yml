# PostgreSQL, a one-shot migration, then workers. Put the three passwords in .env and run `docker compose up --build`.
# The database takes them only when its volume is first created: afterwards, change them with ALTER ROLE too.
name: claim-ledger

x-ledger: &ledger
  build:
    context: .
    dockerfile: docker/ledger.Dockerfile
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - models:/var/cache/ledger

services:
  postgres:
    build:
      context: .
      dockerfile: docker/postgres.Dockerfile
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set a password for the superuser}
      WORKER_PASSWORD: ${WORKER_PASSWORD:?set a password for the login named worker}
      SERVICE_PASSWORD: ${SERVICE_PASSWORD:?set a password for the login named service}
    ports:
      - "127.0.0.1:${POSTGRES_PORT:-5432}:5432"
    volumes:
      - data:/var/lib/postgresql
    # Parallel queries need more than the default 64 MB.
    shm_size: 1gb
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    healthcheck:
      # Over TCP, which stays closed while the database is being created.
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1, --dbname=ledger]
      interval: 5s
      timeout: 5s
      retries: 6
      # Time for crash recovery.
      start_period: 5m
    stop_grace_period: 2m
    restart: unless-stopped

  migrate:
    <<: *ledger
    command: [migrate]
    environment:
      LEDGER_URL: postgresql://postgres@postgres:5432/ledger
      PGPASSWORD: ${POSTGRES_PASSWORD:?set a password for the superuser}
    depends_on:
      postgres:
        condition: service_healthy
    restart: "no"

  worker:
    <<: *ledger
    command: [work]
    environment:
      LEDGER_URL: postgresql://worker@postgres:5432/ledger
      PGPASSWORD: ${WORKER_PASSWORD:?set a password for the login named worker}
      LEDGER_EMBEDDING_URL: ${LEDGER_EMBEDDING_URL:-}
      LEDGER_EMBEDDING_MODEL: ${LEDGER_EMBEDDING_MODEL:-}
      LEDGER_EMBEDDING_API_KEY: ${LEDGER_EMBEDDING_API_KEY:-}
      LEDGER_MODEL_URL: ${LEDGER_MODEL_URL:-}
      LEDGER_MODEL: ${LEDGER_MODEL:-}
      LEDGER_MODEL_API_KEY: ${LEDGER_MODEL_API_KEY:-}
    depends_on:
      migrate:
        condition: service_completed_successfully
    deploy:
      replicas: ${WORKERS:-2}
    healthcheck:
      test: [CMD, ledger, status]
      interval: 30s
      timeout: 20s
      retries: 3
      start_period: 30s
    stop_grace_period: 1m
    restart: unless-stopped

volumes:
  data:
  models:
