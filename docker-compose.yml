# A world, a container for each guard, and the viewer, whose link is in the log.
# `posse compose` wrote this file.
#
#   docker compose up
#   POSSE_FUSION=mixture POSSE_PRESET=hard POSSE_SEED=7 docker compose up
#   docker compose kill guard-2
#   docker compose up --no-recreate --no-deps guard-2
#   docker compose logs | docker run --rm -i posse:local traffic

x-posse: &posse
  image: ${POSSE_IMAGE:-posse:local}
  # The image is built here, by the world service, and is in no registry.
  pull_policy: never
  cap_drop: [ALL]
  stop_grace_period: 2s
  environment: &environment
    POSSE_WORLD: world
    # Every guard answers to this name, so any that is alive can introduce a newcomer.
    POSSE_PEERS: squad
    POSSE_LISTEN: 0.0.0.0:7401
    # The networks below are private to these containers.
    POSSE_PLAINTEXT: "true"
    POSSE_KEY_FILE: /run/posse/key/squad.key
    POSSE_TOKEN_FILE: /run/posse/token/observer.token
    POSSE_LOG_FORMAT: ${POSSE_LOG_FORMAT:-text}
    RUST_LOG: ${RUST_LOG:-}

x-health: &health
  interval: 5s
  timeout: 3s
  start_period: 20s

# There is no restart policy: a guard that you kill stays down until you start it.
x-guard: &guard
  <<: *posse
  depends_on: [world]
  # The key, and not the token.
  volumes: [key:/run/posse/key:ro]
  networks:
    default:
      aliases: [squad]
  healthcheck:
    <<: *health
    test: [CMD, posse, ctl, health, "127.0.0.1:7401"]

volumes:
  key:
  token:

networks:
  default:
  # No guard is on it, so none can reach the page.
  watchers:

services:
  # Makes the squad's key and the observer token, unless they exist, and exits.
  secrets:
    <<: *posse
    command: [secrets]
    network_mode: none
    volumes: [key:/run/posse/key, token:/run/posse/token]

  world:
    <<: *posse
    depends_on:
      secrets:
        condition: service_completed_successfully
    networks: [default, watchers]
    volumes:
      - key:/run/posse/key:ro
      - token:/run/posse/token:ro
    build:
      context: ${POSSE_SOURCE:-.}
      # No other project's Dockerfile has this stage, so none can be built in its place.
      target: posse
      args:
        BUILD_IMAGE: ${POSSE_BUILD_IMAGE:-rust:1.95-slim-bookworm}
        RUNTIME_IMAGE: ${POSSE_RUNTIME_IMAGE:-debian:bookworm-slim}
        PROFILE: ${POSSE_PROFILE:-release}
    command: "world --listen=0.0.0.0:7400 --observer-listen=0.0.0.0:7402
      ${POSSE_FUSION:+--fusion=${POSSE_FUSION:-}}
      ${POSSE_PRESET:+--preset=${POSSE_PRESET:-}}
      ${POSSE_SEED:+--seed=${POSSE_SEED:-}}
      -- demo"
    # A free port unless you name one, so that nothing on the host can be in the way.
    ports: ["127.0.0.1:${POSSE_WORLD_PORT:-}:7400"]
    healthcheck:
      <<: *health
      test: [CMD, posse, ctl, health, "127.0.0.1:7400"]

  viewer:
    <<: *posse
    depends_on: [world]
    command: [view, --listen, "0.0.0.0:8080", --public-url, "http://127.0.0.1:${POSSE_VIEWER_PORT:-8080}"]
    environment:
      <<: *environment
      POSSE_OBSERVER: world
      POSSE_LOGIN: ${POSSE_LOGIN:-always}
      POSSE_LINK_COMMAND: docker compose exec viewer posse ctl link
    networks: [watchers]
    volumes: [token:/run/posse/token:ro]
    ports: ["127.0.0.1:${POSSE_VIEWER_PORT:-8080}:8080"]

  sergeant:
    <<: *guard
    command: [agent, sergeant]

  guard-1:
    <<: *guard
    command: [agent, guard-1]

  guard-2:
    <<: *guard
    command: [agent, guard-2]

  guard-3:
    <<: *guard
    command: [agent, guard-3]

  guard-4:
    <<: *guard
    command: [agent, guard-4]

  dog:
    <<: *guard
    command: [agent, dog]

  camera:
    <<: *guard
    command: [agent, camera]

  tripwire:
    <<: *guard
    command: [agent, tripwire]

  recruit:
    <<: *guard
    command: [agent, --recruit]
    deploy:
      replicas: 0
