// A contractor has left: the rule no longer lists their key, but the file still does.

export function create({ cli, write, encrypt, keyPath, recipients }) {
  const contractor = cli(['keys', 'generate', 'age', '--out', keyPath('contractor.agekey')]).trim();
  const team = { 'platform-team': recipients['platform-team'], 'prod-cluster': recipients['prod-cluster'] };
  const rule = (keys) =>
    `creation_rules:\n  - encrypted_regex: ^(data|stringData)$\n    age:\n${keys.map((key) => `      - ${key}\n`).join('')}`;
  const names = Object.entries({ ...team, contractor }).map(([name, key]) => `  ${name}: ${key}\n`);

  write('offboarding/.keyloupe.yaml', `recipients:\n${names.join('')}`);
  write('offboarding/.sops.yaml', rule([...Object.values(team), contractor]));
  encrypt(
    'offboarding/warehouse.sops.yaml',
    'apiVersion: v1\nkind: Secret\nmetadata:\n  name: warehouse\nstringData:\n  password: copper-meadow-5\n  api-token: linen-summit-8\n',
  );
  write('offboarding/.sops.yaml', rule(Object.values(team)));
}

export async function tour(server, show) {
  // With no answer the plan is dismissed, which leaves the file for you to rekey.
  await server.run('rekey', 'offboarding');
  const plan = server.messages.findLast((message) => message.startsWith('Rekey '));
  show('Rekey offboarding/, whose .sops.yaml no longer lists the contractor', plan);
}
