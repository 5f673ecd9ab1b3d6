resources:
- ledger.yaml
