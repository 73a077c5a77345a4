# Any Debian 12 image with Node 20.19 or later, and its npm, will do.
ARG BASE=node:22-bookworm-slim

FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN npm ci --no-audit --no-fund && npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM ${BASE}
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates chromium tini xvfb \
      fonts-liberation fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home --home-dir /home/browser browser
WORKDIR /app
COPY --from=build /source/node_modules node_modules
COPY --from=build /source/dist dist
COPY deploy/entrypoint.sh /usr/local/bin/browser-stream
USER 10001
ENV HOME=/home/browser
EXPOSE 9223
# The init reaps the processes that a crashed browser leaves, and passes SIGTERM on.
ENTRYPOINT ["tini", "--", "browser-stream"]
CMD ["host", "--host", "0.0.0.0", "--port", "9223"]
