# yaml-language-server: $schema=policy.schema.json
#
# A policy to start from. `headwater policy plan` shows what it would do, and `headwater policy apply` makes it so.
# Every .yml file in this folder is part of it. In a pattern, * stands for any text.

# Lowest first. The highest tier that reaches an asset is its tier.
tiers: [public, internal, confidential, restricted]

tags:
  pii:
    description: Identifies a person.
    personal: true
    tier: confidential
    maskedAs: pseudonymised  # A hashed email is still personal data.
    # retention: 2y
  pseudonymised:
    description: Personal data under a hash or a mask.
    personal: true
    tier: internal
  secret:
    description: Gives access to something.
    tier: restricted

# terms:
#   net-revenue: Payments received, less refunds and tax.

# purposes:
#   marketing: { description: Newsletters and campaigns, lawfulBasis: consent, subjects: Customers }

# domains:
#   sales: { description: Orders and payments, owner: sales-data }

# Labels by pattern, for the assets of today and those to come. Other columns that look personal open a review.
assign:
  - match: { column: [ssn, social_security_number, passport_number, iban, card_number] }
    tags: [pii]
    tier: restricted
  - match: { column: [password, "*_password", api_key, "*_api_key", access_token, refresh_token] }
    tags: [secret]
  # - match: { dataset: "shop.marts.*" }
  #   domain: sales
  #   owners: [sales-data]

rules:
  - name: nothing-sensitive-in-exports
    description: Exports leave the warehouse and its access controls.
    severity: error
    # runbook: https://wiki.example.com/data/leaks
    match: { dataset: ["*export*", "*/outbound/*"] }
    forbidTags: [pii, "tier:restricted"]

  - name: sensitive-data-has-an-owner
    severity: warning
    match: { tier: [confidential, restricted] }
    requireOwner: true

  - name: core-tables-are-dependable
    description: Tag a dataset core to hold it to this.
    severity: error
    match: { tag: core }
    protect: true
    freshness: 26h
    rowCount: { min: 1 }
    requireTests: ["*"]

  # - name: only-approved-sql
  #   match: { tier: restricted }
  #   certifiedFor: production
