# Put POSTGRES_PASSWORD=... (and OTKLIK_TELEGRAM__TOKEN=..., if any) in config/.env, then, in config/:
#   docker compose up -d
#   docker compose run --rm -v ~/books:/books:ro otklik mine /books
name: otklik

services:
  otklik:
    build:
      context: ..
      dockerfile: config/Dockerfile
    environment:
      OTKLIK_DATABASE__URL: postgresql://otklik@postgres/otklik
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in config/.env}
      OTKLIK_TELEGRAM__TOKEN: ${OTKLIK_TELEGRAM__TOKEN:-}
      OTKLIK_WEB__ORIGINS: ${OTKLIK_WEB__ORIGINS:-}
      # The port is published on loopback, so a proxy on the host arrives from Docker's own network.
      OTKLIK_WEB__TRUSTED_PROXIES: 172.16.0.0/12,192.168.0.0/16
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - home:/data
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 60s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: otklik
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in config/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, otklik]
      interval: 5s
    restart: unless-stopped

volumes:
  home:
  database:
