/** Only `dsse` is signed. The others are views of it. */
export const PROOF_FORMATS = ['dsse', 'html', 'csv', 'prov'] as const;
export type ProofFormat = (typeof PROOF_FORMATS)[number];
