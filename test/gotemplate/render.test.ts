import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { controllerDialect, listFunctions, parse } from '../../server/src/gotemplate/index';
import recorded from '../fixtures/gotemplate/templates.json';
import { hidden, preview, run } from './preview';

const on = (version) => ({ dialect: controllerDialect(version) });

describe('cases recorded from kubeseal 0.27.1', () => {
  test.each(recorded.cases)('$template', ({ template, output }) => {
    expect(preview(template, recorded.data, on('0.27.1'))).toEqual(output ?? expect.stringMatching(/^error: ./));
  });

  test('the newest controller differs only in ranges over integers and sha512sum', () => {
    const differing = recorded.cases
      .map(({ template }) => template)
      .filter((template) => preview(template, recorded.data) !== preview(template, recorded.data, on('0.27.1')));
    expect(differing).toEqual(['{{ range 3 }}{{ . }}{{ end }}', '{{ .user | sha512sum }}']);
    expect(preview(differing[0])).toBe('012');
    expect(preview('{{ sha512sum "abc" }}')).toMatch(/^ddaf35a193617aba[\da-f]{96}2a9ac94fa54ca49f$/);
  });
});

describe('controller versions', () => {
  test.each([
    ['0.26.3', '{{ b64enc "a" }}', 'error: b64enc'],
    ['0.26.3', '{{ slice "admin" 1 3 }}', 'dm'],
    ['v0.27.0', '{{ b64enc "a" }}', 'YQ=='],
    ['0.29.0', '{{ env "PATH" }}', '‹cannot env›'],
    ['0.30.0', '{{ env "PATH" }}', 'error: env'],
    [undefined, '{{ camelcase "http_server" }}', 'HttpServer'],
  ])('%s: %s', (version, template, expected) => expect(preview(template, {}, on(version))).toBe(expected));

  test('every Sprig name is known', () => {
    const names = readFileSync('test/fixtures/gotemplate/sprig-names.txt', 'utf8').trim().split(/\s+/);
    expect(names.filter((name) => !controllerDialect('0.29').functions.has(name))).toEqual([]);
  });

  test('functions have signatures', () => {
    const signature = 'trimPrefix(prefix string, text string) string';
    expect(listFunctions()).toContainEqual({ name: 'trimPrefix', signature, previewable: true });
  });
});

describe('hidden values', () => {
  const values = {
    user: 'admin',
    a: hidden,
    b: hidden,
    sized: { hidden: true, length: 3 },
    blank: { hidden: true, length: 0 },
  };

  test.each([
    ['{{ .user }}:{{ .a }}@{{ index . "b" }}', 'admin:‹a›@‹b›'],
    ['{{ .a | b64enc | upper }}{{ len .b }}', '‹from a›‹from b›'],
    ['{{ printf "%s%s" .b .a }}', '‹from a,b›'],
    ['{{ $d := dict "x" .a "y" 1 }}{{ $d.x }}{{ $d.y }}{{ len $d }}{{ toJson $d }}', '‹a›12‹from a›'],
    ['{{ range $k, $v := list .a .user }}{{ $k }}={{ $v }} {{ end }}', '0=‹a› 1=admin '],
    ['x{{ if .a }}{{ .b }}{{ else }}no{{ end }}y', 'x‹from a,b›y'],
    ['{{ if .a }}{{ fail "no" }}{{ end }}', '‹from a›'],
    ['{{ $x := 1 }}{{ $y := 2 }}{{ if .a }}{{ $x = 3 }}{{ end }}{{ $x }}{{ $y }}', '‹from a›2'],
    ['{{ $d := dict }}{{ $e := $d }}{{ if .a }}{{ $_ := set $d "k" 1 }}{{ end }}{{ len $e }}', '‹from a›'],
    ['{{ $d := dict }}{{ $_ := or .a (set $d "k" 1) }}{{ $d }}', '‹from a›'],
    ['{{ $d := dict }}{{ $_ := set $d .a 1 }}{{ $d.k }}', '‹from a›'],
    ['{{ range until 3 }}{{ . }}{{ if $.a }}{{ break }}{{ end }},{{ end }}!', '0‹from a›!'],
    ['{{ range splitList "," .a }}x{{ end }}', '‹from a›'],
    ['{{ .a | default "d" }}{{ .user | default .a }}{{ .missing | default .a }}', '‹from a›admin‹a›'],
    ['{{ .sized | default "d" }}{{ .blank | default "d" }}{{ with .sized }}{{ . }}{{ end }}', '‹sized›d‹sized›'],
    ['{{ $l := splitList "," "b,a" }}{{ if .a }}{{ $_ := sortAlpha $l }}{{ end }}{{ first $l }}', '‹from a›'],
    ['{{ $_ := set (dict) .a 1 }}{{ dict "made" "later" }}', 'map[made:later]'],
    ['{{ eq .a 42 }}', 'error: eq .a 42'],
    ['{{ .a.crt }}', 'error: .a.crt'],
    ['{{ repeat .a "x" }}', 'error: .a'],
  ])('%s', (template, expected) => expect(preview(template, values)).toBe(expected));
});

test.each([
  ['a{{ randAlpha 4 | upper }}b', 'a‹cannot randAlpha›b'],
  ['{{ now | date "2006" }}', '‹cannot date,now›'],
  ['{{ (genCA "ca" 1).Cert }}', '‹cannot genCA›'],
  ['{{ if uuidv4 }}x{{ end }}', '‹cannot uuidv4›'],
  ['{{ printf "%#v" 1 }}', '‹cannot printf›'],
  ['{{ keys (dict "a" 1 "b" 2) }}', '‹cannot keys›'],
  ['{{ $l := splitList "," "c,b,a" }}{{ $_ := slice $l 1 | sortAlpha }}{{ $l }}', '‹cannot sortAlpha›'],
  ['{{ 1i }}', '‹cannot complex number›'],
])('cannot preview %s', (template, expected) => expect(preview(template)).toBe(expected));

describe('errors', () => {
  test.each([
    ['é😀 {{ toYaml . }}', 'toYaml'],
    ['{{ if 1 }}{{ $x := 1 }}{{ end }}{{ $x }}', '$x'],
    ['{{ .db-host }}', '.db-host'],
    ['a {{ .user', '{{'],
    ['{{ with .a }}', 'with'],
    ['{{ end }}', 'end'],
    ['{{ upper (trim "a" }}', '('],
    ['{{ "abc }}', '"abc }}'],
    ['{{ b64enc .missing }}', '.missing'],
    ['{{ .missing | b64enc }}', 'b64enc'],
    ['{{ template "none" }}', '{{ template "none" }}'],
  ])('%s points at %s', (template, text) => expect(preview(template)).toBe(`error: ${text}`));

  test('an unknown function is named', () => {
    expect(parse('{{ required "x" .a }}').problem.unknownFunction).toBe('required');
  });

  test.each([
    'fail .s',
    'range .s }}{{ end',
    'regexFind .s ""',
    'mustFromJson .s',
    'urlParse .s',
    'index (list) .s',
    'first .s',
    'lt .s 1',
  ])('%s does not quote the value', (code) => {
    const { problem } = run(`{{ ${code} }}`, { s: 'hunter2(%' });
    expect(problem.kind).toBe('error');
    expect(problem.message).not.toContain('hunter2');
  });
});

test.each(
  [
    '{{ range 9999999999 }}{{ end }}',
    '{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}',
    '{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}',
    `{{ define "a" }}{{ ${'('.repeat(190)}1${')'.repeat(190)} }}{{ template "a" }}{{ end }}{{ template "a" }}`,
    '{{ repeat 9999999999 "ab" }}',
    '{{ indent 999999 (repeat 9999 "\\n") }}',
    '{{ replace "" (repeat 99999 "a") (repeat 99999 "a") }}',
    '{{ regexReplaceAll "" (repeat 9999 "a") (repeat 99999 "a") }}',
    '{{ $a := repeat 99999 "a" }}{{ contains (print $a "b" $a) (repeat 5 $a) }}',
    '{{ range 99 }}{{ regexMatch `(?i)[b-\\x{1e900}]` "a" }}{{ end }}',
    '{{ until 9999999999 }}',
    '{{ seq 9999999999 }}',
    '{{ printf "%999999999d" 1 }}',
    '{{ printf "%999999d" (until 9999) }}',
    `{{ range 9999 }}${'x'.repeat(999)}{{ end }}`,
    '{{ $s := "a" }}{{ range 99 }}{{ $s = cat $s $s }}{{ end }}',
    '{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ $l }}',
    '{{ $d := dict }}{{ set $d "self" $d | toJson }}',
    `{{ ${'('.repeat(9999)} }}`,
    '{{ if 1 }}'.repeat(9999),
  ].map((template) => [template.slice(0, 80), template]),
)('a runaway stops: %s', (_, template) => {
  expect(run(template).problem.kind).toBe('limit');
});
