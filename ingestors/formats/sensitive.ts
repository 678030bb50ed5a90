/** Tags that policies commonly know by these plain names, so they must not be lost inside a longer one. */
export const SENSITIVE_TAG = /^(?:pii|spi|phi|pci|sensitive|confidential|restricted|gdpr|ccpa|hipaa|sox)$/i;
