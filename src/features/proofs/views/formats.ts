/** Only the first is signed. */
export const PROOF_FORMATS = ['dsse', 'html', 'csv', 'prov'] as const;
export type ProofFormat = (typeof PROOF_FORMATS)[number];
