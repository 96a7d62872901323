# From the repository's root:
#   docker build -f enclave-occlum/occlum/Dockerfile --secret id=key,src=KEY.pem -t tallystick-enclave .
#   docker run --rm --entrypoint cat tallystick-enclave /enclave/measurements
#   docker run --device /dev/sgx_enclave --device /dev/sgx_provision -e PCCS_URL=... -p 127.0.0.1:7422:7422 tallystick-enclave
FROM maven:3.9-eclipse-temurin-17 AS jar
WORKDIR /src
COPY . .
RUN mvn --batch-mode --quiet -Dquick -Dmaven.test.skip=true --projects enclave-occlum --also-make package

FROM occlum/occlum:0.31.0-ubuntu22.04 AS enclave
# copy_bom stops at a dangling link, and the JDK has some for its sources and documents.
RUN apt-get update && apt-get install -y --no-install-recommends openjdk-11-jdk-headless rsync \
    && find /usr/lib/jvm/java-11-openjdk-amd64/ /etc/java-11-openjdk/ -xtype l -delete
COPY --from=jar /src/enclave-occlum /src/enclave-occlum
ENV PATH=/opt/occlum/build/bin:$PATH
# The key is in no layer. "occlum package" refuses a debug or simulated enclave.
RUN --mount=type=secret,id=key,required=true /src/enclave-occlum/occlum/build /run/secrets/key /work/enclave
WORKDIR /work/enclave
# "occlum package" puts the instance's directory before the name, so that must be relative.
RUN occlum package enclave.tar.gz \
    && mkdir /out && tar -xzf enclave.tar.gz -C /out && cp measurements /out/enclave/

FROM occlum/occlum:0.31.0-rt-ubuntu22.04
RUN apt-get update && apt-get install -y --no-install-recommends tini && rm -rf /var/lib/apt/lists/*
COPY --from=enclave /out/enclave /enclave
WORKDIR /enclave
ENV PATH=/opt/occlum/build/bin:$PATH TALLY_LISTEN=0.0.0.0:7422
# The base image's default is of the v3 API.
ENV PCCS_URL=https://localhost:8081/sgx/certification/v4/
EXPOSE 7422
# "occlum run" is a script that passes no signal on, so tini signals its whole process group. The base image's entry point
# sets up the quoting service, and then runs the command.
ENTRYPOINT ["tini", "-g", "--", "docker-entrypoint.sh"]
CMD ["occlum", "run", "/opt/tallystick/launcher"]
