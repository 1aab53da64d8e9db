import { expect, test } from 'vitest';
import { controller, sealedSecret, sealedWorkspace } from '../support/sealed';
import { PASSPHRASE } from './support';

test('the hover of a SealedSecret offers to unlock the RSA key that the user named', async () => {
  const lock = { format: 'pem', type: 'pkcs8', cipher: 'aes-256-cbc', passphrase: PASSPHRASE };
  const password = controller.seal('hunter2');
  const files = { 'db.yaml': sealedSecret({ password }), '/key.pem': controller.privateKey.export(lock) };
  const repo = sealedWorkspace(files, { settings: { keyFiles: ['/key.pem'] }, answers: [PASSPHRASE] });
  const hover = () => repo.hover('db.yaml', password.slice(0, 20));
  const unlockOffers = async () => (await hover()).offers.filter(({ command }) => command === 'unlock');
  expect(await unlockOffers()).toHaveLength(1);
  expect(repo.host.asked).toEqual([]);
  await repo.run('unlock', 'db.yaml');
  expect((await hover()).value.text()).toBe('hunter2');
  await repo.run('lock', 'db.yaml');
  expect(await unlockOffers()).toHaveLength(1);
});
