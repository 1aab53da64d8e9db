import { createCipheriv, generateKeyPairSync, publicEncrypt, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { callOf, dialect, implemented, probe, program, soup, values } from '../gotemplate/generators';
import { run } from '../gotemplate/preview';
import { runs } from '../support/runs';
import { describeWith, runTool, scratchFolder } from '../support/tools';

const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const failed = 'an error';

function seal(value) {
  const key = randomBytes(32);
  const cipher = createCipheriv('aes-256-gcm', key, Buffer.alloc(12));
  const wrapped = publicEncrypt({ key: publicKey, oaepHash: 'sha256', oaepLabel: Buffer.from('ns/app') }, key);
  return Buffer.concat([
    Buffer.from([1, 0]),
    wrapped,
    cipher.update(value),
    cipher.final(),
    cipher.getAuthTag(),
  ]).toString('base64');
}

function unseal(data) {
  const key = join(scratchFolder({ 'key.pem': privateKey.export({ type: 'pkcs1', format: 'pem' }) }), 'key.pem');
  const encryptedData = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, seal(value)]));
  const input = JSON.stringify({
    apiVersion: 'bitnami.com/v1alpha1',
    kind: 'SealedSecret',
    metadata: { name: 'app', namespace: 'ns' },
    spec: { encryptedData, template: { data } },
  });
  return runTool('kubeseal', ['--recovery-unseal', '--recovery-private-key', key], { input });
}

/** What kubeseal makes of each template. A first run names all those that fail, and a second renders the rest. */
function kubesealOutputs(templates) {
  const entries = templates.map((template, n) => [`t${n}`, template]);
  const errors = unseal(Object.fromEntries(entries)).stderr;
  const failing = new Set([...errors.matchAll(/template: (t\d+):/g)].map(([, key]) => key));
  const result = unseal(Object.fromEntries(entries.filter(([key]) => !failing.has(key))));
  expect(result.stderr).toBe('');
  const { data } = JSON.parse(result.stdout);
  return entries.map(([key]) =>
    failing.has(key) ? failed : `=${Buffer.from(data[key] ?? '', 'base64').toString('latin1')}`,
  );
}

/** Undefined where we make no claim. */
function ourOutput(template) {
  const result = run(template, values, { dialect });
  if (!result.ok) return result.problem.kind === 'error' ? failed : undefined;
  if (result.segments.some(({ kind }) => kind !== 'text')) return undefined;
  return `=${Buffer.concat(result.segments.map(({ bytes }) => bytes)).toString('latin1')}`;
}

/** Expects agreement, and returns the templates that both sides rendered. */
function compare(templates) {
  const claims = [...new Set(templates)]
    .map((template) => ({ template, ours: ourOutput(template) }))
    .filter(({ ours }) => ours);
  const theirs = kubesealOutputs(claims.map(({ template }) => template));
  const differences = claims
    .map((claim, n) => ({ ...claim, theirs: theirs[n] }))
    .filter((one) => one.ours !== one.theirs);
  expect(differences.map((difference) => JSON.stringify(difference))).toEqual([]);
  return claims.filter(({ ours }) => ours !== failed).map(({ template }) => template);
}

const sample = (arbitrary, count) => fc.sample(arbitrary, runs(count));

describeWith(['kubeseal'], 'templates against kubeseal', () => {
  test('every implemented function gives what kubeseal gives', () => {
    const calls = implemented.flatMap((one) => sample(callOf(one), one.name === 'printf' ? 1000 : 40));
    const rendered = compare(calls.map(probe));
    const uncompared = implemented
      .map(({ name }) => name)
      .filter((name) => !rendered.some((template) => template.startsWith(`{{ $r := ${name} `)));
    // These two can only fail.
    expect(uncompared).toEqual(['call', 'fail']);
    expect(kubesealOutputs(['{{ call .user }}', '{{ fail "no" }}'])).toEqual([failed, failed]);
  });

  test('control flow, variables and trimming', () => {
    expect(compare(sample(program, 1000)).length).toBeGreaterThan(300);
  });

  test('the same templates are broken for both', () => {
    expect(compare(sample(soup, 5000)).length).toBeGreaterThan(100);
  });

  test('corners of the language', () => {
    const corners = [
      '{{ printf "%6.0T|%.2T" nil 1 }}',
      '{{ float64 "1_0" }} {{ float64 "1_0.5" }} {{ 1_0.5 }} {{ int "1_0" }} {{ int "010" }} {{ int "1.0" }} {{ int ".0" }}',
      '{{ urlParse "postgres://u:p%2Fw@db:5432/app?ssl=1#f" | urlJoin }} {{ urlJoin (dict "scheme" "s" "path" "a") }}',
      '{{ regexReplaceAll "(?m)^" (index . "tls.crt") "> " }}{{ regexSplit "" "aé😀" -1 }}{{ regexSplit "a*" "baac" 2 }}',
      '{{ mergeOverwrite (fromJson .json) (dict "o" (dict "a" (dict "c" 2)) "l" (list) "k" "") | toPrettyJson }}',
      '{{ range until 2 }}a{{ range list }}{{ else }}{{ break }}{{ end }}b{{ end }}',
      '{{ range until 2 }}a{{ range list }}{{ else }}{{ continue }}{{ end }}b{{ end }}',
      '{{ define "a" }} {{ end }}{{ define "a" }}x{{ end }}{{ template "a" }}',
      '{{ $l := splitList "," "b,a" }}{{ $_ := sortAlpha $l }}{{ $l }}',
      '{{ keys (dict "b" 1 "a" 2) | sortAlpha }}{{ values (dict "b" 1 "a" 2) | sortAlpha }}',
      '{{ $a := dict "x" (dict "k" 1) }}{{ $b := merge (dict) $a }}{{ $_ := set $b.x "k" 2 }}{{ $a }}',
      '{{ -0x1e }} {{ 0x1p-2 }} {{ .user | }} {{ (.missing).a }} {{ index . "tls.crt" | indent 2 }}',
      '{{ addf 0.1 0.2 }} {{ divf 2 3 }} {{ round -2.5 0 }} {{ printf "%.2f %.0f" 0.125 2.5 }}',
      '{{ camelcase "http_server" }} {{ snakecase "HTTPServerName" }} {{ abbrevboth 5 10 "1234 5678 9123 4567" }}',
    ];
    const broken = [
      '{{ $x = 1 }}',
      '{{ $x := $x }}',
      '{{ (dict "a" nil).a.b }}',
      '{{ repeat (add 1 1) "a" }}',
      '{{ 9223372036854775808 }}',
      '{{ define "a" }}x{{ end }}{{ define "a" }}y{{ end }}',
    ];
    expect(compare([...corners, ...broken])).toEqual(corners);
  });

  test('kubeseal defines every function that we do', () => {
    const neverRun = [...dialect.functions].map((name) => `{{ if false }}{{ ${name} }}{{ end }}`);
    expect(compare(neverRun)).toEqual(neverRun);
  });
});
