# From the repository's root: docker build -f infra/docker/Dockerfile -t writ:0.1.0 .
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
RUN npm run build
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist/apps dist/apps
COPY --from=build /app/dist/libs dist/libs
COPY --from=build /app/infra infra
# The user for a local MCP server. Dispatch isolates it with setpriv, which the base image has.
RUN useradd --uid 2001 --user-group --create-home mcp && setpriv --version
ENV NODE_ENV=production WRIT_HOST=0.0.0.0 WRIT_PORT=7480 WRIT_METRICS_PORT=9464
USER 1000
EXPOSE 7480 9464
ENTRYPOINT ["node", "--max-semi-space-size=32"]
CMD ["dist/apps/cli/src/main.js", "--help"]
