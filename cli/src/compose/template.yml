# A world, a container for each guard, and the viewer, whose link is in the log.
# `posse compose` wrote this file.
?files # It holds a copy of the scenario's files, so write it again when they change.
#
#   docker compose{file} up
#   POSSE_FUSION=mixture POSSE_PRESET=hard POSSE_SEED=7 docker compose{file} up
#   docker compose{file} kill {victim}
#   docker compose{file} up --no-recreate --no-deps {victim}
#   docker compose{file} logs | docker run --rm -i posse:local traffic

?project name: {project}
?project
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
?files   files:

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

?files   # Copies the scenario's files for the world, and exits. Some engines can give a config only to a container of root's.
?files   files:
?files     <<: *posse
?files     user: "0"
?files     entrypoint: [install, --mode=644, /scenario-{hash}, /run/posse/files/scenario]
?files     network_mode: none
?files     configs: [scenario-{hash}]
?files     volumes: [files:/run/posse/files]
?files
  world:
    <<: *posse
    depends_on:
      secrets:
        condition: service_completed_successfully
?files       files:
?files         condition: service_completed_successfully
?files     # It changes with the files, so that Compose replaces the container.
?files     labels: [posse.scenario={hash}]
    networks: [default, watchers]
    volumes:
      - key:/run/posse/key:ro
      - token:/run/posse/token:ro
?files       - files:/run/posse/files:ro
    build:
      context: ${POSSE_SOURCE:-.}
      # No other project's Dockerfile has this stage, so none can be built in its place.
      target: posse
      args:
        BUILD_IMAGE: ${POSSE_BUILD_IMAGE:-rust:1.95-slim-bookworm}
        RUNTIME_IMAGE: ${POSSE_RUNTIME_IMAGE:-debian:bookworm-slim}
        PROFILE: ${POSSE_PROFILE:-release}
    command: {world}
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
      POSSE_LINK_COMMAND: docker compose{project_flag} exec viewer posse ctl link
    networks: [watchers]
    volumes: [token:/run/posse/token:ro]
    ports: ["127.0.0.1:${POSSE_VIEWER_PORT:-8080}:8080"]

{guards}  recruit:
    <<: *guard
    command: [agent, --recruit]
    deploy:
      replicas: 0
?files
?files configs:
?files   scenario-{hash}:
?files     content: {packed}
