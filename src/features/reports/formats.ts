export const REPORT_FORMATS = ['csv', 'html'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];
