import { generateAgeKey } from '../../server/src/keys';

/** A throwaway age key: `text` is its key file, and `recipient` its public half. */
export async function newAgeKey({ postQuantum = false } = {}) {
  const { file, recipient } = await generateAgeKey(new Date(), postQuantum);
  return { text: file.text(), identity: file.text().trim().split('\n').at(-1), recipient };
}

/** The key that test workspaces hold, and one that they do not. */
export const myKey = await newAgeKey();
export const otherKey = await newAgeKey();

export const SECRET_RULE = 'encrypted_regex: ^(data|stringData)$';

/** A .sops.yaml with one rule for every file. */
export function sopsConfig(fields = SECRET_RULE, recipients = [myKey.recipient]) {
  return `creation_rules:\n  - age: ${recipients.join(',')}\n${fields && fields.replace(/^/gm, '    ') + '\n'}`;
}
