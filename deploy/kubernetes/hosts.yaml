apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: host
spec:
  serviceName: hosts
  # A full host is not ready, and must not keep the next one from starting.
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: host }
  template:
    metadata:
      labels: { app: host }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # A little longer than --drain-timeout.
      terminationGracePeriodSeconds: 630
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: host
          image: browser-stream
          args:
            [
              host,
              --host=0.0.0.0,
              --port=9223,
              --name=$(POD),
              --max-sessions=20,
              --drain-timeout=10m,
              --log-format=json,
            ]
          env:
            - name: POD
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - name: BROWSER_STREAM_SECRET
              valueFrom:
                secretKeyRef: { name: browser-stream, key: secret }
          ports:
            - { name: http, containerPort: 9223 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 30
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 3
          # A restart ends every session, so a host that is only busy gets a minute.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: '4', memory: 10Gi, ephemeral-storage: 4Gi }
            limits: { cpu: '8', memory: 12Gi, ephemeral-storage: 20Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: temporary, mountPath: /tmp }
            - { name: home, mountPath: /home/browser }
            - { name: screens, mountPath: /dev/shm }
      volumes:
        - { name: temporary, emptyDir: {} }
        - { name: home, emptyDir: {} }
        - { name: screens, emptyDir: { medium: Memory, sizeLimit: 1Gi } }
---
# Gives each pod a name. It lists full and draining hosts too, since their sessions go on.
apiVersion: v1
kind: Service
metadata:
  name: hosts
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app: host }
  ports:
    - { name: http, port: 9223 }
---
# Lists the hosts that have room for a new session.
apiVersion: v1
kind: Service
metadata:
  name: ready-hosts
spec:
  clusterIP: None
  selector: { app: host }
  ports:
    - { name: http, port: 9223 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: host
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: host }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: host
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: StatefulSet, name: host }
  minReplicas: 2
  maxReplicas: 50
  metrics:
    # Memory follows the number of browsers, so hosts are added well before they are full.
    - type: Resource
      resource:
        name: memory
        target: { type: Utilization, averageUtilization: 35 }
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 900
      policies:
        - { type: Pods, value: 1, periodSeconds: 600 }
