# Secrets come from .env: see .env.example. More workers: docker compose up -d --scale worker=3
name: grader

x-grader: &grader
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy

x-redis-url: &redis-url
  GRADER_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0

x-delivery: &delivery
  GRADER_WEBHOOK_SECRET: ${GRADER_WEBHOOK_SECRET:?set it in .env}
  GRADER_CALLBACK_HOSTS: ${GRADER_CALLBACK_HOSTS:-}
  GRADER_LOG_FORMAT: json

services:
  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    user: redis
    # No port is published: only the other services reach it.
    command:
      [redis-server, --port, "6379", --dir, /data, --appendonly, "yes", --save, "",
       --maxmemory, 2gb, --maxmemory-policy, noeviction,
       --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes:
      - redis-data:/data
    healthcheck:
      test: [CMD, sh, -c, redis-cli -p 6379 ping | grep -q PONG]
      interval: 5s
      retries: 12

  postgres:
    image: postgres:15-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: grader
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-${REDIS_PASSWORD}}
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, grader]
      interval: 5s
      retries: 12

  worker:
    <<: *grader
    command: [grader, worker]
    environment:
      <<: [*redis-url, *delivery]
    # Longer than a task can run.
    stop_grace_period: 45s
    healthcheck:
      test: [CMD, grader, status, --healthy]
      interval: 30s
      start_period: 30s

  api:
    <<: *grader
    command: [grader, serve, --host, 0.0.0.0, --port, "8080"]
    environment:
      <<: [*redis-url, *delivery]
      GRADER_API_KEY: ${GRADER_API_KEY:?set it in .env}
      GRADER_PUBLIC_URL: ${GRADER_PUBLIC_URL:-}
      GRADER_KEEP_WORK_DAYS: ${GRADER_KEEP_WORK_DAYS:-}
      GRADER_DATABASE_URL: postgresql://grader:${POSTGRES_PASSWORD:-${REDIS_PASSWORD}}@postgres/grader
    depends_on:
      redis: {condition: service_healthy}
      postgres: {condition: service_healthy}
    # On loopback, for a proxy that adds TLS.
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8080/health')"]
      interval: 15s
      start_period: 15s

  flower:
    <<: *grader
    command: [grader, flower, --host, 0.0.0.0, --port, "5555"]
    environment:
      <<: *redis-url
      GRADER_FLOWER_LOGIN: ${GRADER_FLOWER_LOGIN:?set it in .env}
    ports: ["127.0.0.1:5555:5555"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:5555/healthcheck')"]
      interval: 15s
      start_period: 15s

volumes:
  redis-data:
  postgres-data:
