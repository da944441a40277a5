ARG BUILD_IMAGE=rust:1.95-slim-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

# The manifests with empty sources. They change only when a dependency does.
# An example or a test that a manifest names must have a `path` there, since its file is left out.
FROM ${BUILD_IMAGE} AS skeleton
WORKDIR /source
COPY . .
RUN mkdir /skeleton \
 && find . \( -name Cargo.toml -o -name Cargo.lock -o -name lib.rs -o -name main.rs -o -name build.rs -o -path '*/benches/*' \) \
        -exec cp --parents {} /skeleton \; \
 && for file in $(find /skeleton -name '*.rs'); do echo '#![allow(warnings)] fn main() {}' > "$file"; done

FROM ${BUILD_IMAGE} AS build
ARG PROFILE=release
WORKDIR /posse
COPY --from=skeleton /skeleton .
RUN cargo build --profile "$PROFILE" --locked
COPY . .
# Cargo goes by modification time, and the real sources may be older than the empty ones.
RUN find . -path ./target -prune -o -type f -exec touch {} + \
 && cargo build --profile "$PROFILE" --locked \
 && cp target/*/posse /usr/local/bin

FROM ${RUNTIME_IMAGE} AS posse
RUN useradd --uid 10001 --create-home --home-dir /var/lib/posse --shell /usr/sbin/nologin posse \
 && install --directory --owner posse --mode 700 /run/posse/key /run/posse/token
COPY --from=build /usr/local/bin/posse /usr/local/bin/posse
USER 10001
WORKDIR /var/lib/posse
ENV POSSE_STATE_DIR=/var/lib/posse
ENTRYPOINT ["posse"]
