# A world, a container for each guard, and the viewer, whose link is in the log.
# `posse compose` wrote this file.
# It holds a copy of the scenario's files, so write it again when they change.
#
#   docker compose -f FILE up
#   POSSE_FUSION=mixture POSSE_PRESET=hard POSSE_SEED=7 docker compose -f FILE up
#   docker compose -f FILE kill ada
#   docker compose -f FILE up --no-recreate --no-deps ada
#   docker compose -f FILE logs | docker run --rm -i posse:local traffic

name: posse-scenario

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
  files:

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

  # Copies the scenario's files for the world, and exits. Some engines can give a config only to a container of root's.
  files:
    <<: *posse
    user: "0"
    entrypoint: [install, --mode=644, /scenario-44d452098380835b, /run/posse/files/scenario]
    network_mode: none
    configs: [scenario-44d452098380835b]
    volumes: [files:/run/posse/files]

  world:
    <<: *posse
    depends_on:
      secrets:
        condition: service_completed_successfully
      files:
        condition: service_completed_successfully
    # It changes with the files, so that Compose replaces the container.
    labels: [posse.scenario=44d452098380835b]
    networks: [default, watchers]
    volumes:
      - key:/run/posse/key:ro
      - token:/run/posse/token:ro
      - files:/run/posse/files:ro
    build:
      context: ${POSSE_SOURCE:-.}
      # No other project's Dockerfile has this stage, so none can be built in its place.
      target: posse
      args:
        BUILD_IMAGE: ${POSSE_BUILD_IMAGE:-rust:1.95-slim-bookworm}
        RUNTIME_IMAGE: ${POSSE_RUNTIME_IMAGE:-debian:bookworm-slim}
        PROFILE: ${POSSE_PROFILE:-release}
    command: "world --listen=0.0.0.0:7400 --observer-listen=0.0.0.0:7402
      --inputs=/run/posse/files/scenario
      ${POSSE_FUSION:+--fusion=${POSSE_FUSION:-}}
      ${POSSE_PRESET:+--preset=${POSSE_PRESET:-}}
      ${POSSE_SEED:+--seed=${POSSE_SEED:-}}
      '--tick-rate=1000' --lockstep -- scenario.toml"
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
      POSSE_LINK_COMMAND: docker compose -p posse-scenario exec viewer posse ctl link
    networks: [watchers]
    volumes: [token:/run/posse/token:ro]
    ports: ["127.0.0.1:${POSSE_VIEWER_PORT:-8080}:8080"]

  ada:
    <<: *guard
    command: [agent, ada]

  bob:
    <<: *guard
    command: [agent, bob]

  recruit:
    <<: *guard
    command: [agent, --recruit]
    deploy:
      replicas: 0

configs:
  scenario-44d452098380835b:
    content: "{\"version\":1,\"contents\":[[\"scenario.toml\",\"IyBXaGF0IHZlcnNpb24gMiBhZGRlZDogcXVhbnRpdGllcywgbGlnaHQsIGZpeHR1cmVzLCBrZXlzLCBwcmlvcnMsIHRpcC1vZmZzLCBhbGVydHMgYW5kIGNvbmRpdGlvbnMuCnZlcnNpb24gPSAyCnNlZWQgPSAzCnByZXNldCA9ICJoYXJkIgoKZG9vcnMgPSBbCiAgICB7IG5hbWUgPSAiZ2F0ZSIsIGF0ID0gWzEwLjUsIDIuNV0sIGJ5X2hhbmQgPSBmYWxzZSwgc3dpbmdzID0gWzIwXSB9LAogICAgeyBuYW1lID0gInZhdWx0LWRvb3IiLCBhdCA9IFsxMy41LCA0LjVdLCBrZXkgPSAidmF1bHQta2V5IiB9LApdCnZlbnRzID0gW3sgbmFtZSA9ICJkdWN0IiwgYXQgPSBbOS41LCAwLjVdLCB0byA9IFsxMS41LCAwLjVdIH1dCmxvY2tlcnMgPSBbeyBuYW1lID0gImN1cGJvYXJkIiwgYXQgPSBbMC41LCA1LjVdIH1dCmxhbXBzID0gW3sgbmFtZSA9ICJsYW50ZXJuIiwgYXQgPSBbNC41LCAzLjVdLCByYWRpdXMgPSAiMiBtIiB9XQpsaWdodF9yZWdpb25zID0gW3sgbmFtZSA9ICJ2YXVsdCIsIGF0ID0gWzExLjUsIDUuNV0sIHRvID0gWzE1LjUsIDYuNV0sIGxldmVsID0gMC4wNSB9XQpwcmlvcnMgPSBbeyBlbnRyYW5jZXMgPSB0cnVlLCB3ZWlnaHQgPSAzIH0sIHsgYXQgPSBbMTEsIDBdLCB0byA9IFsxNSwgM10gfV0KdGlwcyA9IFt7IHRpY2sgPSAiMSBzIiwgZ3VhcmQgPSAiYm9iIiwgYXQgPSBbMTQuNSwgMS41XSwgcmFkaXVzID0gIjEgbSIsIGNvbmZpZGVuY2UgPSAwLjggfV0KClttYXBdCnJlc29sdXRpb24gPSAiNTAgY20iCmFyZWEgPSAiYWxsIgp0ZXh0ID0gIiIiCi4uLi4uLi4uLi4jLi4uLi4KLi41NS4uLi4uLiMuLn5+LgouLi4uLi4uLi4uLi4uLi4uCi4uLi4uLi4uLi4jLi4uLi4KLi4uLi4uLi4uLiMjIy4jIwouLi4uLi4uLi4uIy4uLi4uCi4uLi4uLi4uLi4jLi4uLi4KIiIiCgpbbGlnaHRdCmFtYmllbnQgPSAwLjMKCltydW5dCnRpY2sgPSAiMC4yIHMiCnRpY2tfcmF0ZSA9IDUwCnJvdW5kX3RpY2tzID0gIjIgbWluIgp0aWNrcyA9ICI2IHMiCgpbYmVsaWVmXQpwYXJ0aWNsZXMgPSA0MAptb3Rpb24gPSAibXVsdGlwbGUtbW9kZWwiCmZ1c2lvbiA9IHsga2luZCA9ICJldmlkZW5jZSIsIHJlcGFpciA9IHRydWUgfQpkZWZlbmNlcyA9IHRydWUKCltyYWRpb10KcmFuZ2UgPSAiMTUgbSIKClthbGVydF0KcmVzcG9uZGVycyA9IDEKCltyb2xlcy5ibGFua10Kc3BlZWQgPSAiMC4yNSBtL3MiCnJ1bl9zcGVlZCA9ICIwLjUgbS9zIgp0dXJuX3JhdGUgPSAiOTAgZGVnL3MiCnNlbnNvcnMgPSBbeyBraW5kID0gImNvbmUiLCByYW5nZSA9ICIzIG0iLCByZWFjdGlvbiA9ICIxIHMiIH0sIHsga2luZCA9ICJ0b3JjaCIsIHJhbmdlID0gIjIgbSIgfV0KbGF5ZXJzID0gW3sga2luZCA9ICJ3YW5kZXIiIH0sIHsga2luZCA9ICJzZWFyY2giIH0sIHsga2luZCA9ICJpbnZlc3RpZ2F0ZSIsIHRpbWVfbGltaXQgPSAiMjAgcyIgfSwgeyBraW5kID0gInB1cnN1ZSIgfV0KCltbZ3VhcmRzXV0KbmFtZSA9ICJhZGEiCmF0ID0gWzAuNSwgMC41XQppdGVtcyA9IFsidmF1bHQta2V5Il0KYWxlcnQubGVhc2ggPSB7IHJhZGl1cyA9ICI0IG0iIH0KCltbZ3VhcmRzXV0KbmFtZSA9ICJib2IiCmF0ID0gWzEuNSwgMy41XQoKW1tyb3V0ZXNdXQpuYW1lID0gInlhcmQiCnBvaW50cyA9IFtbMS41LCAyLjVdLCBbOC41LCAyLjVdXQpndWFyZCA9ICJhZGEiCgpbW3RhcmdldHNdXQpuYW1lID0gInRoaWVmIgplbnRyaWVzID0gW1sxNS41LCAzLjVdXQpvYmplY3RpdmUgPSBbMTEuNSwgMC41XQpsb290ID0gImRpYW1vbmQiCmxpbmdlciA9ICIyMCBzIgpldmFkZXMgPSB0cnVlCg==\"]],\"exists\":[[\"scenario.toml\",true]],\"nearest\":[]}"
