declare module 'bcrypt-pbkdf' {
  /** One round: two SHA-512 digests in, 32 bytes out. */
  export function hash(password: Uint8Array, salt: Uint8Array, out: Uint8Array): void;
}
