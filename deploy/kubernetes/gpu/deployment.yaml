apiVersion: apps/v1
kind: Deployment
metadata:
  name: salvo
spec:
  # A rollout must not wait for a spare GPU.
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  template:
    spec:
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: salvo
          env:
            # Small batches stay on the CPU, and so do all if the GPU is lost.
            - name: SALVO_BACKEND
              value: auto
            # Where the driver keeps what it compiles. Its default is on the read-only root.
            - name: CUDA_CACHE_PATH
              value: /var/cache/salvo/cuda
          resources:
            requests:
              cpu: "4"
            limits:
              nvidia.com/gpu: 1
