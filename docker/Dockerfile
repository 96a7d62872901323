# Build it from the repository's root: docker build -f docker/Dockerfile -t tallystick .
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN bin/tally --version

FROM eclipse-temurin:17-jdk-jammy
# A new volume takes its owner from the directory that it is mounted on.
RUN groupadd --gid 7420 tally \
    && useradd --uid 7420 --gid 7420 --no-create-home --no-log-init tally \
    && install -d -o tally -g tally -m 0700 /var/lib/tallystick /nodes/0 /nodes/1 /nodes/2
COPY --from=build /src/bin /opt/tallystick/bin
COPY --from=build /src/cli/target/tally.jar /opt/tallystick/cli/target/tally.jar
COPY --from=build /src/cli/target/lib /opt/tallystick/cli/target/lib
COPY --from=build /src/enclave-occlum/target/tallystick-enclave.jar /opt/tallystick/enclave-occlum/target/tallystick-enclave.jar
COPY docker/entrypoint /opt/tallystick/docker/entrypoint
USER 7420:7420
WORKDIR /var/lib/tallystick
ENV TALLY_HOME=/var/lib/tallystick/home
VOLUME /var/lib/tallystick
EXPOSE 7420 7421
HEALTHCHECK --interval=30s --timeout=30s --start-period=2m CMD ["/opt/tallystick/docker/entrypoint", "health"]
ENTRYPOINT ["/opt/tallystick/docker/entrypoint"]
CMD ["serve", "--bind", "0.0.0.0"]
