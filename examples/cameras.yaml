# SPDX-License-Identifier: LGPL-2.1-or-later
# A camera for each pod, on shared GPUs, with a line of JSON for each count. See docs/scale.md.
---
apiVersion: v1
kind: Secret
metadata:
  name: cameras
stringData:
  # Each pod takes the address under its own name.
  camera-0: rtsp://CAMERA-0/stream
  camera-1: rtsp://CAMERA-1/stream
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: camera
spec:
  replicas: 2
  serviceName: camera
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app: camera
  template:
    metadata:
      labels:
        app: camera
    spec:
      automountServiceAccountToken: false
      containers:
        - name: count
          image: REGISTRY/cudavision:0.1.0
          command: [sh, -ec]
          # With backend=cuda a pod without a GPU fails, and does not fall behind on the CPU. The
          # watchdog ends the container when its camera is silent, and Kubernetes starts it again.
          args:
            - |
              camera=$(cat "/cameras/$POD")
              exec gst-launch-1.0 -q rtspsrc location="$camera" protocols=tcp latency=200 \
                ! application/x-rtp,media=video ! decodebin ! watchdog timeout=10000 \
                ! cudabackground backend=cuda lighting=adapt \
                ! cudamorphology backend=cuda operation=open size=3 \
                ! cudamorphology backend=cuda operation=close size=7 \
                ! cudalabel backend=cuda name="$POD" min-area=500 max-area=20000 \
                  count-line=0,150,480,150 \
                ! cudaresults where="crossed!=0" skip-empty=true ! fdsink sync=false
          env:
            - name: POD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          resources:
            requests:
              cpu: 250m
              memory: 512Mi
            limits:
              memory: 1Gi
              # One share of a GPU: see the last object.
              nvidia.com/gpu.shared: 1
          securityContext:
            allowPrivilegeEscalation: false
            runAsNonRoot: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: cameras
              mountPath: /cameras
              readOnly: true
      volumes:
        - name: cameras
          secret:
            secretName: cameras
---
# For NVIDIA's device plugin, which then offers each GPU as 16 shares.
apiVersion: v1
kind: ConfigMap
metadata:
  name: shared-gpus
  namespace: nvidia-device-plugin
data:
  config: |
    version: v1
    sharing:
      timeSlicing:
        renameByDefault: true
        resources:
          - name: nvidia.com/gpu
            replicas: 16
