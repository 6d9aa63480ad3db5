# For Writ's own namespace. The services accept only the gateway, which accepts anyone. See docs/how-to/network.md.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: services-accept-only-gateway
  namespace: writ
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: writ }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: writ, app.kubernetes.io/component: gateway }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway-accepts-anyone
  namespace: writ
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: writ, app.kubernetes.io/component: gateway }
  policyTypes: [Ingress]
  ingress:
    - ports:
        - { protocol: TCP, port: 7480 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics-accept-only-monitoring
  namespace: writ
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: writ }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports:
        - { protocol: TCP, port: 9464 }
