import { expect, test } from 'vitest';
import { completionAt, keyReferences, parse } from '../../server/src/gotemplate/index';
import { textAt } from './preview';

const referencesIn = (source) => keyReferences(parse(source).template);

// A question mark follows each guarded key.
test.each([
  ['{{ .a }}{{ $.b }}{{ index . "c.d" }}{{ index $ `e` }}', 'a b c.d e'],
  ['{{ $root := . }}{{ range .a }}{{ .no }}{{ $root.b }}{{ $.c }}{{ else }}{{ .d }}{{ end }}', 'a b c d'],
  ['{{ with .a }}{{ .no }}{{ $.a }}{{ else }}{{ .b }}{{ end }}', 'a? a? b'],
  ['{{ with . }}{{ .a }}{{ end }}', 'a'],
  ['{{ $r := . }}{{ $r = dict }}{{ $r.no }}', ''],
  ['{{ .a | default .b }}{{ default "x" (index . "c" | trim) }}', 'a? b c?'],
  ['{{ if .a }}{{ .a }}{{ .b }}{{ else }}{{ .a }}{{ end }}{{ .a }}', 'a? a? b a a'],
  ['{{ if not .a }}x{{ else }}{{ .a }}{{ end }}', 'a? a?'],
  ['{{ or .a .b }}{{ coalesce .c "x" }}{{ empty .d }}', 'a? b? c? d?'],
  ['{{ $x := .a }}{{ $x | default 1 }}{{ (fromJson .b).no }}', 'a? b'],
  ['{{ define "t" }}{{ .a }}{{ template "t" . }}{{ end }}{{ template "t" . }}', 'a'],
  ['{{ define "t" }}{{ .no }}{{ $.no }}{{ end }}{{ template "t" .a }}', 'a'],
])('references of %s', (source, expected) => {
  expect(
    referencesIn(source)
      .map(({ key, guarded }) => key + (guarded ? '?' : ''))
      .join(' '),
  ).toBe(expected);
});

test('a reference has its form and spans', () => {
  const source = '😀{{ $.tls.crt }}{{ index . "db-host" | upper }}';
  const found = referencesIn(source).map(({ form, rest, span, keySpan }) => [
    form,
    rest,
    textAt(source, span),
    textAt(source, keySpan),
  ]);
  expect(found).toEqual([
    ['field', ['crt'], '$.tls.crt', 'tls'],
    ['index', [], 'index . "db-host"', 'db-host'],
  ]);
});

test.each([
  ['{{ .^', 'field:'],
  ['{{.us^er }}', 'field:us'],
  ['{{ broken ) " }}\n}} {{ upper .db-h^', 'field:db-h'],
  ['{{ range . }}{{ $.u^', 'field:u'],
  ['{{ range . }}{{ .u^', undefined],
  ['{{ with .a }}{{ else }}{{ .u^', 'field:u'],
  ['{{ with .a }}{{ else with .u^', 'field:u'],
  ['{{ with .a }}{{ end }}{{ with .u^', 'field:u'],
  ['{{ index . "tls.^" }}', 'quoted-key:tls.'],
  ['{{ index $ "^', 'quoted-key:'],
  ['{{ print "a .b^" }}', undefined],
  ['{{ ^ }}', 'function:'],
  ['{{- b64^', 'function:b64'],
  ['{{ .a | tr^im }}', 'function:tr'],
  ['{{ if (e^', 'function:e'],
  ['{{ else if ^', 'function:'],
  ['{{ $x := li^', 'function:li'],
  ['{{ upper ^', undefined],
  ['{{ $x.^', undefined],
  ['{{/* .^ */}}', undefined],
  ['{{ .a }} .^', undefined],
])('completion at %s', (marked, expected) => {
  const source = marked.replace('^', '');
  const completion = completionAt(source, marked.indexOf('^'));
  expect(completion && `${completion.expects}:${textAt(source, completion.prefix)}`).toBe(expected);
});
