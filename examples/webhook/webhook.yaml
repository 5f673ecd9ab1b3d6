# Sends Subscriptions to the webhook, behind a Service that you supply.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: bulkhead
webhooks:
  - name: subscriptions.bulkhead.example
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore # its own outage stops nobody
    timeoutSeconds: 30
    clientConfig: # add the caBundle that signed its certificate
      service: {namespace: bulkhead-system, name: bulkhead-webhook, path: /subscriptions}
    rules:
      - apiGroups: [operators.coreos.com]
        apiVersions: [v1alpha1]
        resources: [subscriptions]
        operations: [CREATE, UPDATE]
