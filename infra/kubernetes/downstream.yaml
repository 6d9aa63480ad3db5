# For each namespace that runs a downstream system. Its pods accept only dispatch. See docs/how-to/network.md.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: accept-only-dispatch
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: writ }
          podSelector:
            matchLabels: { app.kubernetes.io/name: writ, app.kubernetes.io/component: dispatch }
