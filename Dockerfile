FROM node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN npm run build:bin

# The bundle holds the production dependencies, so the image has no node_modules. It writes no file.
FROM node:24-slim
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /src/package.json ./
COPY --from=build /src/dist/bin dist/bin
USER 1000:1000
EXPOSE 8080 9443
ENTRYPOINT ["node", "--max-semi-space-size=8", "--heap-growing-percent=25", "/app/dist/bin/refgate.cjs"]
CMD ["serve"]
