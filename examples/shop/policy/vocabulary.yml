tiers: [public, internal, confidential, restricted]

tags:
  pii:
    description: Identifies a customer.
    personal: true
    tier: confidential
    retention: 2y
    maskedAs: pseudonymised
  pseudonymised:
    description: Personal data under a hash.
    personal: true
    tier: internal
  core:
    description: What the business runs on.
    flow: none

terms:
  amount-paid: What a customer has paid for an order.

purposes:
  marketing:
    description: Newsletters and advertising.
    lawfulBasis: consent
    subjects: Customers and subscribers
    recipients: The advertising agency
  support:
    description: Answering customers' questions.
    lawfulBasis: contract
    subjects: Customers

domains:
  customers: { owner: data-team }
  marketing: { owner: marketing-team }
  sales: { owner: finance-team }

controller:
  name: The shop

assign:
  - match: { dataset: shop.raw.customers, column: [email, phone] }
    tags: [pii]
  - match: { dataset: shop.marts.fct_orders, column: amount_paid }
    terms: [amount-paid]
  - match: { dataset: ["*customers", "shop.support.*", "ml.*"] }
    domain: customers
  - match: { dataset: ["*order*", "*payments", "*product*"] }
    domain: sales
  - match: { dataset: ["*signups", "*.mailing_list", "*.campaign_*", "*exports*"] }
    domain: marketing
  - match: { dataset: ["*.mailing_list", "*exports*"] }
    purposes: [marketing]
  - match: { dataset: "shop.support.*" }
    purposes: [support]
