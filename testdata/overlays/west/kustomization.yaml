resources:
- ../base
patches:
- target: {kind: Subscription, name: ledger}
  patch: |
    - {op: replace, path: /spec/channel, value: ltss}
