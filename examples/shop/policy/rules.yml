rules:
  - name: no-pii-in-exports
    description: Exports go to the agency, which may have hashes only.
    runbook: https://wiki.example.com/data/leaks
    match: { dataset: "*exports*" }
    forbidTags: [pii]

  - name: support-keeps-working
    description: The support desk must hear of a change before it lands.
    match: { dataset: shop.support.contacts }
    protect: true

  - name: staging-is-tested
    match: { dataset: [shop.staging.stg_customers, shop.staging.stg_newsletter_signups] }
    requireTests: ["*"]

  - name: personal-data-has-an-owner
    severity: warning
    match: { tier: confidential }
    requireOwner: true
