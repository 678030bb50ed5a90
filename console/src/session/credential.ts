// The API key or token that requests carry. It lasts as long as the tab, unless its holder asks to stay signed in.
const STORAGE_KEY = 'headwater.credential';

export function authorization(): { authorization?: string } {
  const credential = sessionStorage.getItem(STORAGE_KEY) ?? localStorage.getItem(STORAGE_KEY);
  return credential === null ? {} : { authorization: `Bearer ${credential}` };
}

export function keepCredential(credential: string, { onDevice }: { onDevice: boolean }): void {
  forgetCredential();
  (onDevice ? localStorage : sessionStorage).setItem(STORAGE_KEY, credential);
}

export function forgetCredential(): void {
  sessionStorage.removeItem(STORAGE_KEY);
  localStorage.removeItem(STORAGE_KEY);
}
