import { nodeAt, setValue } from '../../document';
import { bindingOf, formerNameOf, membersOf } from '../../analysis/paas';
import { compact, type PaasObject, paasObjectsIn, type PaasSecret } from '../../schemes/paas';
import type { Report, Rule, RuleContext } from '../rule';
import { fixIfPossible } from '../shared/paas-fixes';
import { withPaas } from '../shared/subjects';

export const rule: Rule = {
  id: 'paas-identity-changed',
  severity: 'warning',
  only: withPaas,
  summary: 'A Paas was renamed since the last commit, or a PaasNS moved to another Paas, with the same ciphertext.',
  doc: `Every value is bound to the name of its Paas, those in its PaasNS objects too. After a rename the operator can decrypt none of them.

With the operator's private key, the quick fix encrypts them all for the new name and moves the PaasNS objects along. So do Rename Paas and \`keyloupe rename FILE metadata.name NAME\`. Without the key, set each value again.`,
  *check(context) {
    const { document, committed } = context;
    if (!committed || committed === document) return;
    const before = paasObjectsIn(committed);
    for (const object of paasObjectsIn(document)) {
      const report = (object.kind === 'Paas' ? renamedPaas : movedMember)(context, object, before);
      if (report) yield report;
    }
  },
};

/** The values that one of `before` had already, and that are not known to open as they are now. */
function unchanged({ revealed }: RuleContext, object: PaasObject, before: readonly PaasObject[]): PaasSecret[] {
  const old = new Set(before.flatMap(({ secrets }) => secrets.map(({ text }) => compact(text))));
  return object.secrets.filter(
    (secret) => secret.state === 'ciphertext' && old.has(compact(secret.text)) && !revealed.get(secret)?.plaintext,
  );
}

function renamedPaas(context: RuleContext, paas: PaasObject, before: readonly PaasObject[]): Report | undefined {
  const { document, repository, committed } = context;
  const former = formerNameOf(paas, committed);
  const name = nodeAt(document.roots[paas.root], 'metadata', 'name');
  if (former === undefined || !name) return undefined;
  const { owner, accepted } = bindingOf(repository, paas);
  if (owner === undefined || accepted.includes(former)) return undefined;
  const left = membersOf(repository, paas, former).filter(({ secrets }) =>
    secrets.some(({ state }) => state === 'ciphertext'),
  );
  if (unchanged(context, paas, before).length === 0 && left.length === 0) return undefined;
  const address = { root: paas.root, path: ['metadata', 'name'] };
  return {
    span: name.span,
    message: `This Paas was called ${former}, and its secrets are still encrypted for that name, so the operator cannot decrypt them. Encrypt them for ${owner}.`,
    related: left.map((member) => ({
      path: member.document.path,
      span: member.secrets[0]?.span ?? { start: 0, end: 0 },
      message: `The PaasNS ${member.name} is encrypted for ${former}.`,
    })),
    fixes: [
      { title: `Encrypt every value for ${owner}`, action: 'renamePaas', argument: former },
      ...fixIfPossible(`Change the name back to ${former}`, document, () => setValue(document, address, former)),
    ],
  };
}

function movedMember(context: RuleContext, member: PaasObject, before: readonly PaasObject[]): Report | undefined {
  const old = before.filter(({ kind, name }) => kind === 'PaasNS' && name === member.name);
  const [secret] = unchanged(context, member, old);
  const previous = old.filter((one) => unchanged(context, member, [one]).length > 0);
  const isSame = (one: PaasObject): boolean =>
    one.namespace === member.namespace && one.statedOwner === member.statedOwner;
  if (!secret || !previous[0] || previous.some(isSame)) return undefined;
  const [was, is] = [bindingOf(context.repository, previous[0]), bindingOf(context.repository, member)];
  const possible = was.owner === undefined ? was.accepted : [was.owner];
  if (!was.complete || !is.complete || possible.some((name) => is.accepted.includes(name))) return undefined;
  const former = possible.join(' or ');
  return {
    span: secret.span,
    message: `This PaasNS belonged to the Paas ${former}, and this value is still encrypted for that name, so the operator cannot decrypt it. Encrypt it again.`,
    fixes: [
      ...possible.map((name) => ({
        title: `Encrypt it again (it was for ${name})`,
        action: 'rebindPaasValue',
        argument: name,
      })),
      { title: 'Set the value again', action: 'setValue' },
    ],
  };
}
