# From the project's root:
#   docker build -f deploy/Dockerfile -t salvo .
#   docker build -f deploy/Dockerfile -t salvo-gpu --build-arg VARIANT=gpu .
ARG VARIANT=cpu
ARG DEBIAN_IMAGE=debian:12-slim
# Only its /usr/local/cuda is used, so both images are built on the same Debian.
ARG CUDA_IMAGE=nvidia/cuda:13.0.1-devel-ubuntu22.04

FROM ${CUDA_IMAGE} AS cuda

FROM ${DEBIAN_IMAGE} AS source
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /salvo
COPY scripts/lib/setup.sh scripts/lib/
RUN source scripts/lib/setup.sh && need_build_packages
COPY . .

FROM source AS build-cpu
RUN cmake --preset package -DSALVO_IMPORT=OFF -DSALVO_CUDA=OFF \
 && cmake --build build/package --parallel "$(nproc)" --target salvo \
 && install -D -s build/package/salvo /out/bin/salvo

FROM source AS build-gpu
# Empty keeps those of the preset.
ARG CUDA_ARCHITECTURES=""
COPY --from=cuda /usr/local/cuda/ /usr/local/cuda/
RUN cmake --preset package -DSALVO_IMPORT=OFF -DCMAKE_CUDA_COMPILER=/usr/local/cuda/bin/nvcc \
      ${CUDA_ARCHITECTURES:+"-DCMAKE_CUDA_ARCHITECTURES=$CUDA_ARCHITECTURES"} \
 && cmake --build build/package --parallel "$(nproc)" --target salvo \
 && install -D -s build/package/salvo /out/bin/salvo \
 && install -D -t /out/lib /usr/local/cuda/lib64/libcudart.so.[0-9][0-9]

# Lists the packages that hold the libraries which the program names.
# hadolint ignore=DL3006
FROM build-${VARIANT} AS built
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
RUN objdump -p /out/bin/salvo | awk '$1 == "NEEDED" && $2 !~ /cudart/ { print "*/" $2 }' \
  | xargs dpkg-query --search | cut -d: -f1 | sort -u >/packages

FROM ${DEBIAN_IMAGE}
COPY --from=built /packages /tmp/packages
RUN apt-get update \
 && xargs -a /tmp/packages apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* /tmp/packages
COPY --from=built /out/ /usr/local/
RUN ldconfig
# The second tells NVIDIA's container runtime which of the driver's libraries to mount.
ENV SALVO_LISTEN=0.0.0.0:50051 NVIDIA_DRIVER_CAPABILITIES=compute,utility
# Google Kubernetes Engine mounts the driver here, and does not run ldconfig.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64
EXPOSE 50051
USER 65532:65532
ENTRYPOINT ["salvo"]
CMD ["serve"]
