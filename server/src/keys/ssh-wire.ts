// SSH's binary encoding (RFC 4251), and public keys in it.
import { createPublicKey, type KeyObject } from 'node:crypto';

/** Throws a RangeError when the bytes end early. */
export class WireReader {
  constructor(
    private readonly source: Buffer,
    private offset = 0,
  ) {}

  number(): number {
    return this.take(4).readUInt32BE();
  }

  bytes(): Buffer {
    return this.take(this.number());
  }

  text(): string {
    return this.bytes().toString();
  }

  /** A positive integer, in the form that a JWK has. */
  integer(): string {
    const bytes = this.bytes();
    return bytes.subarray(bytes[0] === 0 ? 1 : 0).toString('base64url');
  }

  private take(length: number): Buffer {
    if (this.offset + length > this.source.length) throw new RangeError('Cut short.');
    return this.source.subarray(this.offset, (this.offset += length));
  }
}

export function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** The public half of an Ed25519 or RSA key. */
export function sshPublicKey(key: KeyObject): Buffer {
  const { e = '', n = '', x } = key.export({ format: 'jwk' });
  const integer = (encoded: string): Buffer => {
    const bytes = Buffer.from(encoded, 'base64url');
    return (bytes[0] ?? 0) >= 0x80 ? Buffer.concat([Buffer.of(0), bytes]) : bytes;
  };
  const fields = x
    ? [Buffer.from('ssh-ed25519'), Buffer.from(x, 'base64url')]
    : [Buffer.from('ssh-rsa'), integer(e), integer(n)];
  return Buffer.concat(fields.flatMap((field) => [uint32(field.length), field]));
}

/** As a line of `authorized_keys` has it, without the comment. */
export function sshKeyLine(publicKey: Buffer): string {
  return `${new WireReader(publicKey).text()} ${publicKey.toString('base64')}`;
}

/** Undefined for a line that is no Ed25519 or RSA public key. */
export function parseSshKeyLine(line: string): KeyObject | undefined {
  const [, type, encoded = ''] = /^(ssh-ed25519|ssh-rsa) +([A-Za-z0-9+/]+=*)(?:\s|$)/.exec(line) ?? [];
  try {
    const reader = new WireReader(Buffer.from(encoded, 'base64'));
    if (reader.text() !== type) return undefined;
    const key =
      type === 'ssh-rsa'
        ? { kty: 'RSA', e: reader.integer(), n: reader.integer() }
        : { kty: 'OKP', crv: 'Ed25519', x: reader.bytes().toString('base64url') };
    return createPublicKey({ key, format: 'jwk' });
  } catch {
    return undefined;
  }
}
