export interface Document {
  /** The name of the downloaded file. It never holds a user's text. */
  name: string;
  type: string;
  text: string;
}

export const MEDIA_TYPES = {
  html: 'text/html; charset=utf-8',
  csv: 'text/csv; charset=utf-8',
  json: 'application/json; charset=utf-8',
} as const;
