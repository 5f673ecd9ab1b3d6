apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: {{ .Release.Name }}
spec:
  name: shopfront
  channel: {{ .Values.channel }}
  source: main
  sourceNamespace: olm
