// SealedSecrets as their authors meet them: with the certificate, and without the controller's key.

const secret = (name, values) =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n  name: ${name}\n  namespace: blog\nstringData:\n${values}`;

export function create({ cli, write, append, encrypt, keyPath }) {
  // Smaller than a controller's key, which takes seconds to make.
  write('blog/cluster.pem', cli(['keys', 'generate', 'sealed', '--bits', '2048', '--out', keyPath('sealing.key')]));
  append('.keyloupe.yaml', 'sealedSecrets:\n  - path: blog/**\n    certificate: blog/cluster.pem\n');

  const flags = ['--cert', 'blog/cluster.pem'];
  encrypt('blog/database.sealed.yaml', secret('database', '  password: copper-meadow-5\n'), flags);
  append(
    'blog/database.sealed.yaml',
    `    data:
      host: db.blog.svc
      config.ini: |
        [database]
        url = postgres://blog:{{ .password }}@{{ .host }}/blog
        checksum = {{ .password | sha256sum | trunc 8 }}
`,
  );
  encrypt('blog/mail.sealed.yaml', secret('mail', '  password: amber-willow-8\n'), flags);
  append('blog/mail.sealed.yaml', '    data:\n      url: smtps://blog:{{ .pasword }}@smtp.example.org\n');
}

export async function tour(server, show) {
  const file = 'blog/database.sealed.yaml';
  await server.open(file);
  show(`Hover over the sealed password in ${file}, with no key`, await server.hover(file, 'password: A'));
  show('Preview the Secret that the controller will create', await server.view('template', file));
}
