// The key is kept in the tab's session storage: it outlives a reload, but not
// the tab. A cookie would also go to the port that serves users' content.

const item = "ledge.key";

/** Who is signed in. */
export interface Identity {
  user: string;
  access_key: string;
  root: boolean;
  read_only?: boolean;
}

/** Returns the bearer token, or null before signing in. */
export function token(): string | null {
  return sessionStorage.getItem(item);
}

/** Keeps a token that the server has accepted. */
export function remember(accepted: string): void {
  sessionStorage.setItem(item, accepted);
}

/** Forgets the key, and reloads to forget all that was read with it. */
export function signOut(): void {
  sessionStorage.removeItem(item);
  location.reload();
}
