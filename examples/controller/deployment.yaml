# Runs the controller beside OLM, with the service account of rbac.yaml.
# Where OLM does not run, drop --advisory and --olm-pods.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bulkhead
  namespace: bulkhead-system
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: bulkhead}
  template:
    metadata:
      labels: {app.kubernetes.io/name: bulkhead}
    spec:
      serviceAccountName: bulkhead
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: controller
          image: registry.example/bulkhead-controller:latest # your own build, with a numeric USER
          args: [--leader-elect, --advisory, --olm-pods]
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: probes, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
