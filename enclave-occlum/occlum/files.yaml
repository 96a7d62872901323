# What copy_bom puts in the image. The script "build" gathers the files in parts/ first.
includes:
  - base.yaml
  - java-11-openjdk-amd64.yaml
targets:
  - target: /opt/tallystick
    copy:
      - from: parts
        files:
          - launcher
          - libtallysgx.so
          - java.options
          - tallystick-enclave.jar
