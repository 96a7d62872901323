# Three nodes with TLS, each on its own volume. docs/cluster.md says how to use them.

x-image: &image
  image: tallystick:local
  pull_policy: never

x-node: &node
  <<: *image
  command: [node, --bind, 0.0.0.0]
  restart: unless-stopped
  # A node that is stopped passes its shards on first.
  stop_grace_period: 30s
  depends_on:
    create:
      condition: service_completed_successfully

services:
  # Makes the cluster the first time, and does nothing after that.
  create:
    <<: *image
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: [create, /nodes, node-0, node-1, node-2]
    healthcheck:
      disable: true
    volumes:
      - owner:/var/lib/tallystick
      - node-0:/nodes/0
      - node-1:/nodes/1
      - node-2:/nodes/2

  node-0:
    <<: *node
    volumes: ["node-0:/var/lib/tallystick"]
  node-1:
    <<: *node
    volumes: ["node-1:/var/lib/tallystick"]
  node-2:
    <<: *node
    volumes: ["node-2:/var/lib/tallystick"]

  # The owner's and the first client's commands: docker compose run --rm tally put alice 100
  tally:
    <<: *image
    profiles: [commands]
    command: [cluster, status]
    healthcheck:
      disable: true
    volumes: ["owner:/var/lib/tallystick"]

volumes:
  owner:
  node-0:
  node-1:
  node-2:
