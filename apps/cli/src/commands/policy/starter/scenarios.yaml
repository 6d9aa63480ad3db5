# Calls, and how the bundle must decide them. `writ test scenarios.yaml` needs no server.
bundle: bundle.yaml

given:
  users:
    me:
      permissions: &orders
        - { scopes: ['orders:read', 'refunds:create'], resources: ['order:*'] }
  agents:
    assistant: { permissions: *orders }
  task:
    permissions:
      - { scopes: ['orders:read', 'refunds:create'], resources: ['order:o-1'] }

scenarios:
  - name: a task reads its own order, and no other
    calls:
      - tool: orders.get
        arguments: { order: o-1 }
        expect: { verdict: allow }
      - tool: orders.get
        arguments: { order: o-2 }
        expect: { verdict: deny, code: outside_authority }

  - name: a refund waits for a person, and a large one is denied
    calls:
      - tool: refunds.create
        arguments: { order: o-1, amount: '500.00' }
        expect: { verdict: require_approval }
      - tool: refunds.create
        arguments: { order: o-1, amount: '500.01' }
        expect: { verdict: deny, rule: large-refunds }
