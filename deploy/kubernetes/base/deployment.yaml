apiVersion: apps/v1
kind: Deployment
metadata:
  name: salvo
spec:
  # No `replicas`: the autoscaler owns that number.
  selector:
    matchLabels:
      app.kubernetes.io/name: salvo
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: salvo
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      automountServiceAccountToken: false
      # Or else Kubernetes sets SALVO_PORT and the like, among the variables that stand for flags.
      enableServiceLinks: false
      # preStop, the drain, and 10 seconds for the work in flight, with some to spare.
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: salvo
      containers:
        - name: salvo
          image: salvo
          args: [serve]
          # Flags are given as variables, since an overlay can patch those one by one.
          env:
            - name: SALVO_LISTEN
              value: 0.0.0.0:50051
            - name: SALVO_HEALTH_LISTEN
              value: 0.0.0.0:50052
            - name: SALVO_METRICS_LISTEN
              value: 0.0.0.0:9090
            - name: SALVO_TLS_CERT
              value: /etc/salvo/tls/tls.crt
            - name: SALVO_TLS_KEY
              value: /etc/salvo/tls/tls.key
            - name: SALVO_TOKEN_FILE
              value: /etc/salvo/tokens/tokens
            - name: SALVO_MESH_DIR
              value: /var/cache/salvo/meshes
            - name: SALVO_LOG_FORMAT
              value: json
            - name: SALVO_DRAIN_SECONDS
              value: "20"
            # The default is a thread for each of the node's cores, whatever the pod's share.
            - name: SALVO_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: requests.cpu
            # This bounds the folder too. All memory is held to three quarters of the limit below.
            - name: SALVO_MAX_MESH_STORE_BYTES
              value: "1073741824"
          ports:
            - name: grpc
              containerPort: 50051
            - name: health
              containerPort: 50052
            - name: metrics
              containerPort: 9090
          # No limit on CPU: a throttled pod would stall every tick for tens of milliseconds.
          resources:
            requests:
              cpu: "2"
              memory: 8Gi
            limits:
              memory: 8Gi
          # The kubelet's gRPC probes speak no TLS, so they have a port of their own.
          startupProbe:
            grpc:
              port: 50052
              service: liveness
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            grpc:
              port: 50052
              service: liveness
            timeoutSeconds: 5
          readinessProbe:
            grpc:
              port: 50052
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          lifecycle:
            # Load balancers forget the pod first, so that its matches do not come back to it.
            preStop:
              sleep:
                seconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tls
              mountPath: /etc/salvo/tls
              readOnly: true
            - name: tokens
              mountPath: /etc/salvo/tokens
              readOnly: true
            - name: cache
              mountPath: /var/cache/salvo
      volumes:
        - name: tls
          secret:
            secretName: salvo-tls
            defaultMode: 0440
        - name: tokens
          secret:
            secretName: salvo-tokens
            defaultMode: 0440
        - name: cache
          emptyDir: {}
