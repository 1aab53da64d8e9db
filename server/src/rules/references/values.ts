// The values that this file gives its Secrets, as far as they are in clear or a key opened them.
import type { MadeSecret, SecretIndex, Use } from '../../analysis/references';
import { remember } from '../../collections';
import { decodeBase64 } from '../../bytes';
import { graphOf } from '../../deploy';
import type { Span } from '../../document';
import { listAt, type Origin, type Value, valueAt } from '../../kubernetes';
import { isSubstituted } from '../../schemes/secret-content';
import { looksEncrypted, mentionsSops } from '../../schemes/sops';
import type { RuleContext } from '../rule';
import { indexFor } from './uses';

export interface KnownValue {
  readonly secret: MadeSecret;
  readonly key: string;
  /** As the Secret will hold it. */
  readonly text: string;
  readonly span: Span;
  /** Those that ask for this key, and those that take the whole Secret. */
  readonly uses: readonly Use[];
}

const known = new WeakMap<RuleContext, readonly KnownValue[]>();

export function knownValuesIn(context: RuleContext): readonly KnownValue[] {
  const index = indexFor(context);
  if (!index) return [];
  return remember(known, context, () =>
    [...entriesIn(context, index), ...wholeFile(context, index)]
      // What a variable or a SOPS file in the value turns into is not known here.
      .filter(({ text }) => !isSubstituted(text) && !mentionsSops(text))
      .map((one) => ({ uses: index.usesOf(one.secret).filter(({ key = one.key }) => key === one.key), ...one })),
  );
}

type Found = Omit<KnownValue, 'uses'>;

function entriesIn({ document, revealed }: RuleContext, index: SecretIndex): Found[] {
  const opened = new Map([...revealed].map(([{ span }, { plaintext }]) => [span.start, plaintext?.text()]));
  const textOf = ({ maker }: MadeSecret, key: string, value: Value | undefined): string | undefined => {
    if (value?.kind !== 'scalar' || value.span.file !== document.path || value.opaque) return undefined;
    const isClear = maker.kind === 'Secret' && !looksEncrypted(value.value);
    const text = isClear ? value.value : opened.get(value.span.start);
    const holders = [maker.value, ...listAt(maker.value, 'spec', 'secretTemplates')];
    const isEncoded = holders.some((holder) => valueAt(holder, 'data', key) === value);
    return isEncoded && text !== undefined ? decodeBase64(text)?.toString() : text;
  };
  // A generator's env file has one line for each key, which holds the ciphertext.
  const inLine = ({ file, start, end }: Origin): string | undefined =>
    file === document.path && document.format === 'dotenv'
      ? opened.get(document.text.slice(0, end).indexOf('=', start) + 1)
      : undefined;
  return index.secretsIn(document.path).flatMap((secret) =>
    [...secret.values].flatMap(([key, { origin, value }]) => {
      const text = textOf(secret, key, value) ?? inLine(origin);
      return text === undefined ? [] : { secret, key, text, span: value?.span ?? origin };
    }),
  );
}

/** A generator makes one value of a file that sops encrypted as a whole. */
function wholeFile({ document, repository, revealed }: RuleContext, index: SecretIndex): Found[] {
  const [value] = document.format === 'binary' ? revealed.keys() : [];
  const text = value && revealed.get(value)?.plaintext?.text();
  if (!value || text === undefined) return [];
  return graphOf(repository)
    .placementsOf(document.path)
    .flatMap(({ input, object }) => {
      const secret = object && index.secretsIn(object.source.file).find(({ maker }) => maker === object);
      return secret && input?.kind === 'file' ? input.keys.map((key) => ({ secret, key, text, span: value.span })) : [];
    });
}
