# SPDX-License-Identifier: LGPL-2.1-or-later
# The plugin with GStreamer's tools and the cudavision command. In the root of the checkout:
#
#   podman build -t cudavision .
#
# The CUDA runtime is linked in, so the image needs no toolkit: only the host's driver, 580 or later.

FROM docker.io/library/debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends \
      ca-certificates g++ libgl-dev libgraphicsmagick1-dev libgstreamer-plugins-bad1.0-dev \
      pkg-config python3-cairo python3-dev python3-gi python3-venv
RUN python3 -m venv --system-site-packages /opt/cudavision \
    && /opt/cudavision/bin/pip install "pip>=23.1" \
    && /opt/cudavision/bin/pip install --target /opt/cuda "cuda-toolkit[nvcc,nvvm,crt,cudart,cccl]==13.0.*" \
    && ln -s lib /opt/cuda/nvidia/cu13/lib64
COPY . /source
# Such as -Dgpu_architectures=86, or [ray] for a worker of a Ray cluster.
ARG MESON_OPTIONS=
ARG EXTRAS=
RUN PATH=$PATH:/opt/cuda/nvidia/cu13/bin /opt/cudavision/bin/pip install "/source$EXTRAS" \
      $(printf -- '--config-settings=setup-args=%s ' -Dcuda=enabled $MESON_OPTIONS)

FROM docker.io/library/debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends \
      ca-certificates gir1.2-gst-plugins-base-1.0 gstreamer1.0-libav gstreamer1.0-plugins-bad \
      gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-tools \
      libgraphicsmagick-q16-3 python3-gi \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 cudavision
COPY --from=build /opt/cudavision /opt/cudavision
# The capability "video" has NVIDIA's container runtime add the decoder's library.
ENV PATH=/opt/cudavision/bin:$PATH \
    GST_PLUGIN_PATH=/opt/cudavision/lib/python3.11/site-packages/cudavision/plugin \
    GST_PLUGIN_FEATURE_RANK=nvh264dec:MAX,nvh265dec:MAX \
    NVIDIA_DRIVER_CAPABILITIES=compute,video,utility
USER 1000
WORKDIR /home/cudavision
CMD ["cudavision", "--help"]
