import assert from 'node:assert/strict';
import { closeAll, hover, open, problems, replace, run, select, view } from './support';

describe('Paas secrets', () => {
  afterEach(closeAll);

  it('encrypts a selection, and previews the namespaces that get it', async () => {
    const editor = await open('portal/paas.yaml');
    await replace(editor, '  capabilities:', '    ssh://git@git.example.org/new.git: typed-in-clear\n  capabilities:');
    await problems(editor.document.uri, (rules) => rules.includes('paas-plaintext'));
    select(editor, 'typed-in-clear');
    await run('keyloupe.encryptSelection');
    assert.match(editor.document.getText(), /new\.git: [\w+/=]{344}\n/);
    await problems(editor.document.uri, (rules) => rules.join() === 'paas-secret-overridden');
    await hover(editor, 'config.git: ', /SSH private key.*ECDSA[^]*portal.*dev/);

    await run('keyloupe.templatePreview');
    await view(/namespace: portal-reports\n((?!---)[^])*sshPrivateKey: typed-in-clear/);
  });
});
