# docs/deployment.md explains this file. Its two secrets come from .env, and have no default.
name: tropelab

x-app: &app
  build: .
  restart: unless-stopped
  init: true
  environment: &environment
    DATABASE_URL: postgres://tropelab:${POSTGRES_PASSWORD:?see docs/deployment.md}@db/tropelab
    REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/deployment.md}@redis/0
    TROPELAB_URL: ${TROPELAB_URL:-http://localhost:8000}
    # Without a value here, these are passed on only when they are set.
    PROLIFIC_TOKEN:
    HF_TOKEN:
  volumes:
    - data:/data
    - ./studies:/studies:ro

x-worker: &worker
  <<: *app
  command: [tropelab, worker, --yield-to-gpu]
  environment:
    <<: *environment
    OPENAI_BASE_URL:
    OPENAI_API_KEY:
    TROPELAB_HOSTED_AT_ONCE:
  depends_on:
    web: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, tropelab, worker, --check, --yield-to-gpu]
    interval: 30s
    start_period: 60s

services:
  web:
    <<: *app
    # It applies any migrations before it listens.
    command: [tropelab, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      db: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/health').raise_for_status()"]
      interval: 10s
      start_period: 120s

  worker: *worker

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    command: [tropelab, worker, --queue, models, --device, cuda]
    healthcheck:
      test: [CMD, tropelab, worker, --check, --queue, models]
      interval: 30s
      start_period: 60s
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tropelab
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/deployment.md}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, tropelab]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    # It needs no disk: workers send again whatever it loses.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?see docs/deployment.md}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/deployment.md}
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s

  https:
    image: caddy:2
    profiles: [https]
    restart: unless-stopped
    # Caddy would take a final slash for a path, and answer every other path with an empty page.
    command:
      - sh
      - -c
      - TROPELAB_URL=$$(echo "$$TROPELAB_URL" | sed 's,/*$$,,') exec caddy run --config /etc/caddy/Caddyfile
    environment:
      TROPELAB_URL: ${TROPELAB_URL:-http://localhost}
    configs:
      - { source: caddy, target: /etc/caddy/Caddyfile }
    ports:
      - 80:80
      - 443:443
    volumes:
      - certificates:/data
    depends_on:
      web: { condition: service_healthy }

configs:
  caddy:
    file: ./Caddyfile

volumes:
  data:
  database:
  certificates:
