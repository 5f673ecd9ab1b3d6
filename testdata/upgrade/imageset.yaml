apiVersion: mirror.openshift.io/v2alpha1
kind: ImageSetConfiguration
mirror:
  operators:
  - catalog: registry.example/catalog:v4.20
    packages:
    # Approved by the storage team.
    - name: vault
      channels:
      - name: stable
