# Writ's seven processes. Set the first item's values, and make the secrets that docs/how-to/production.md lists.
# It is one document, so that the later items can reuse the gateway's anchors.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata: { name: writ, namespace: writ }
    data:
      WRIT_PUBLIC_URL: https://writ.example
      WRIT_OIDC_ISSUER: https://login.example
      WRIT_OIDC_ROLE_PREFIX: 'writ:'
      WRIT_KAFKA_BROKERS: kafka.example:9093
      WRIT_KAFKA_TLS: 'true'
      WRIT_KEYRING_FILE: /keys/keyring.json
      # Tokens and secrets pass between pods, so this needs a mesh or a network plugin that encrypts.
      # Otherwise give the services certificates, as docs/how-to/production.md says.
      WRIT_SERVICES_TLS: 'false'
      WRIT_GRANTS_URLS: http://grants:7480
      WRIT_POLICY_URLS: http://policy:7480
      WRIT_APPROVALS_URLS: http://approvals:7480
      WRIT_CREDENTIALS_URLS: http://credentials:7480
      WRIT_DISPATCH_URLS: http://dispatch:7480
      WRIT_AUDIT_URLS: http://audit:7480

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: gateway, namespace: writ }
    spec:
      replicas: 2
      selector:
        matchLabels: &gateway { app.kubernetes.io/name: writ, app.kubernetes.io/component: gateway }
      template:
        metadata: { labels: *gateway }
        spec:
          <<: &pod
            automountServiceAccountToken: false
            enableServiceLinks: false
            terminationGracePeriodSeconds: 30
            securityContext:
              runAsNonRoot: true
              fsGroup: 1000
              seccompProfile: { type: RuntimeDefault }
          volumes: [{ name: keys, secret: { secretName: gateway-keys, defaultMode: 288 } }]
          containers:
            - <<: &container
                image: writ:0.1.0
                envFrom: [{ configMapRef: { name: writ } }]
                ports: [{ name: http, containerPort: 7480 }, { name: metrics, containerPort: 9464 }]
                volumeMounts: [{ name: keys, mountPath: /keys, readOnly: true }]
                # A service listens only once it has rebuilt its view of the authority log.
                startupProbe:
                  { httpGet: { path: /healthz, port: http }, periodSeconds: 5, failureThreshold: 240 }
                livenessProbe:
                  { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5, failureThreshold: 6 }
                readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 5 }
                resources:
                  requests: { cpu: 250m, memory: 512Mi }
                  limits: { cpu: '2', memory: 2Gi }
                securityContext:
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  capabilities: { drop: [ALL] }
              name: gateway
              args: [dist/apps/gateway/src/main.js]
              # One service's outage must not take the others' routes away.
              readinessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
              env:
                - { name: WRIT_GATEWAY_KEY_FILE, value: /keys/gateway.json }
  - apiVersion: v1
    kind: Service
    metadata: { name: gateway, namespace: writ }
    spec: { selector: *gateway, ports: [{ name: http, port: 7480 }] }

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: grants, namespace: writ }
    spec:
      replicas: 2
      selector:
        matchLabels: &grants { app.kubernetes.io/name: writ, app.kubernetes.io/component: grants }
      template:
        metadata: { labels: *grants }
        spec:
          <<: *pod
          volumes: [{ name: keys, secret: { secretName: grants-keys, defaultMode: 288 } }]
          containers:
            - <<: *container
              name: grants
              args: [dist/apps/grants/src/main.js]
              env:
                - { name: WRIT_SIGNING_KEY_FILE, value: /keys/grants.json }
                - { name: WRIT_KAFKA_USERNAME, value: writ.service.grants }
                - {
                    name: WRIT_KAFKA_PASSWORD,
                    valueFrom: { secretKeyRef: { name: grants-logins, key: kafka } },
                  }
                - {
                    name: WRIT_DATABASE_URL,
                    valueFrom: { secretKeyRef: { name: grants-logins, key: database } },
                  }
  - apiVersion: v1
    kind: Service
    metadata: { name: grants, namespace: writ }
    spec: { selector: *grants, ports: [{ name: http, port: 7480 }] }

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: policy, namespace: writ }
    spec:
      replicas: 2
      selector:
        matchLabels: &policy { app.kubernetes.io/name: writ, app.kubernetes.io/component: policy }
      template:
        metadata: { labels: *policy }
        spec:
          <<: *pod
          volumes: [{ name: keys, secret: { secretName: policy-keys, defaultMode: 288 } }]
          containers:
            - <<: *container
              name: policy
              args: [dist/apps/policy/src/main.js]
              env:
                - { name: WRIT_SIGNING_KEY_FILE, value: /keys/policy.json }
                - { name: WRIT_KAFKA_USERNAME, value: writ.service.policy }
                - {
                    name: WRIT_KAFKA_PASSWORD,
                    valueFrom: { secretKeyRef: { name: policy-logins, key: kafka } },
                  }
                - {
                    name: WRIT_DATABASE_URL,
                    valueFrom: { secretKeyRef: { name: policy-logins, key: database } },
                  }
  - apiVersion: v1
    kind: Service
    metadata: { name: policy, namespace: writ }
    spec: { selector: *policy, ports: [{ name: http, port: 7480 }] }

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: approvals, namespace: writ }
    spec:
      replicas: 2
      selector:
        matchLabels: &approvals { app.kubernetes.io/name: writ, app.kubernetes.io/component: approvals }
      template:
        metadata: { labels: *approvals }
        spec:
          <<: *pod
          volumes: [{ name: keys, secret: { secretName: approvals-keys, defaultMode: 288 } }]
          containers:
            - <<: *container
              name: approvals
              args: [dist/apps/approvals/src/main.js]
              env:
                - { name: WRIT_SIGNING_KEY_FILE, value: /keys/approvals.json }
                - { name: WRIT_KAFKA_USERNAME, value: writ.service.approvals }
                - {
                    name: WRIT_KAFKA_PASSWORD,
                    valueFrom: { secretKeyRef: { name: approvals-logins, key: kafka } },
                  }
                - {
                    name: WRIT_DATABASE_URL,
                    valueFrom: { secretKeyRef: { name: approvals-logins, key: database } },
                  }
  - apiVersion: v1
    kind: Service
    metadata: { name: approvals, namespace: writ }
    spec: { selector: *approvals, ports: [{ name: http, port: 7480 }] }

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: credentials, namespace: writ }
    spec:
      replicas: 2
      selector:
        matchLabels: &credentials { app.kubernetes.io/name: writ, app.kubernetes.io/component: credentials }
      template:
        metadata: { labels: *credentials }
        spec:
          <<: *pod
          volumes: [{ name: keys, secret: { secretName: credentials-keys, defaultMode: 288 } }]
          containers:
            - <<: *container
              name: credentials
              args: [dist/apps/credentials/src/main.js]
              env:
                - { name: WRIT_SIGNING_KEY_FILE, value: /keys/credentials.json }
                - { name: WRIT_MASTER_KEY_FILE, value: /keys/master.json }
                - { name: WRIT_KAFKA_USERNAME, value: writ.service.credentials }
                - {
                    name: WRIT_KAFKA_PASSWORD,
                    valueFrom: { secretKeyRef: { name: credentials-logins, key: kafka } },
                  }
                - {
                    name: WRIT_DATABASE_URL,
                    valueFrom: { secretKeyRef: { name: credentials-logins, key: database } },
                  }
  - apiVersion: v1
    kind: Service
    metadata: { name: credentials, namespace: writ }
    spec: { selector: *credentials, ports: [{ name: http, port: 7480 }] }

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: dispatch, namespace: writ }
    spec:
      replicas: 2
      selector:
        matchLabels: &dispatch { app.kubernetes.io/name: writ, app.kubernetes.io/component: dispatch }
      template:
        metadata: { labels: *dispatch }
        spec:
          <<: *pod
          volumes: [{ name: keys, secret: { secretName: dispatch-keys, defaultMode: 288 } }]
          containers:
            - <<: *container
              name: dispatch
              # It starts local MCP servers as other users. Only root receives a container's capabilities, so it
              # begins as root and at once becomes user 1000. Without local servers, delete these two settings.
              securityContext:
                runAsUser: 0
                runAsNonRoot: false
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL], add: [SETUID, SETGID, KILL] }
              command:
                - setpriv
                - --reuid=1000
                - --regid=1000
                - --clear-groups
                - --inh-caps=+setuid,+setgid,+kill
                - --ambient-caps=+setuid,+setgid,+kill
                - node
                - --max-semi-space-size=32
              args: [dist/apps/dispatch/src/main.js]
              env:
                - { name: WRIT_SIGNING_KEY_FILE, value: /keys/dispatch.json }
                - { name: WRIT_SEALING_KEY_FILE, value: /keys/sealing.json }
                - { name: WRIT_MCP_SERVERS_FILE, value: /etc/writ/mcp-servers.json }
                - { name: WRIT_KAFKA_USERNAME, value: writ.service.dispatch }
                - {
                    name: WRIT_KAFKA_PASSWORD,
                    valueFrom: { secretKeyRef: { name: dispatch-logins, key: kafka } },
                  }
                - {
                    name: WRIT_DATABASE_URL,
                    valueFrom: { secretKeyRef: { name: dispatch-logins, key: database } },
                  }
  - apiVersion: v1
    kind: Service
    metadata: { name: dispatch, namespace: writ }
    spec: { selector: *dispatch, ports: [{ name: http, port: 7480 }] }

  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: audit, namespace: writ }
    spec:
      replicas: 2
      selector:
        matchLabels: &audit { app.kubernetes.io/name: writ, app.kubernetes.io/component: audit }
      template:
        metadata: { labels: *audit }
        spec:
          <<: *pod
          volumes: [{ name: keys, secret: { secretName: audit-keys, defaultMode: 288 } }]
          containers:
            - <<: *container
              name: audit
              args: [dist/apps/audit/src/main.js]
              env:
                - { name: WRIT_SIGNING_KEY_FILE, value: /keys/audit.json }
                - { name: WRIT_KAFKA_USERNAME, value: writ.service.audit }
                - {
                    name: WRIT_KAFKA_PASSWORD,
                    valueFrom: { secretKeyRef: { name: audit-logins, key: kafka } },
                  }
                - {
                    name: WRIT_DATABASE_URL,
                    valueFrom: { secretKeyRef: { name: audit-logins, key: database } },
                  }
  - apiVersion: v1
    kind: Service
    metadata: { name: audit, namespace: writ }
    spec: { selector: *audit, ports: [{ name: http, port: 7480 }] }
