# Headwater alone, without Java: give it NEO4J_URI and HEADWATER_ADMIN_KEY, as docker-compose.yml does.
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-bookworm-slim
ENV NODE_ENV=production HEADWATER_KEY_DIR=/keys
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json /app/schema.graphql /app/policy.schema.json /app/LICENSE ./
COPY --from=build /app/bin bin
COPY --from=build /app/cypher cypher
COPY --from=build /app/examples examples
COPY --from=build /app/dist dist
RUN chmod +x bin/headwater.js && ln -s /app/bin/headwater.js /usr/local/bin/headwater \
  && install -d -o 1000 -g 1000 -m 700 /keys
VOLUME /keys
# The image's "node" user, by number so that an orchestrator can see that it is not root.
USER 1000:1000
EXPOSE 5000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:5000/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["headwater"]
CMD ["serve", "--host", "0.0.0.0"]
