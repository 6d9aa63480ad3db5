# For each namespace that runs workloads. Every pod in it may reach Writ's gateway and the cluster's DNS, and
# nothing may reach it. It selects all pods, so that none escapes by dropping a label. See docs/how-to/network.md.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: reach-only-writ
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: writ }
          podSelector:
            matchLabels: { app.kubernetes.io/name: writ, app.kubernetes.io/component: gateway }
      ports:
        - { protocol: TCP, port: 7480 }
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: kube-system }
          podSelector:
            matchLabels: { k8s-app: kube-dns }
      ports:
        - { protocol: UDP, port: 53 }
        - { protocol: TCP, port: 53 }
