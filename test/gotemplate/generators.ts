import fc from 'fast-check';
import { controllerDialect, listFunctions } from '../../server/src/gotemplate/index';

/** The dialect of the kubeseal that the tests run. */
export const dialect = controllerDialect('0.27.1');

/** Only these are ever called: the others read the environment, the network or the clock. */
export const implemented = listFunctions(dialect).filter(({ previewable }) => previewable);

export const values = {
  user: 'admin',
  pass: 'p@ss "w<&>\'/ é',
  'tls.crt': 'L1\nL2\n',
  empty: '',
  num: '42',
  json: '{"k":"v","n":1.5,"big":1000000,"l":[1,null,"x"],"o":{"a":{"b":1}},"z":null}',
  raw: Buffer.from([0x61, 0xff, 0x00, 0xe2, 0x82, 0x20, 0xc3]),
};

const oneOf = (choices) => fc.constantFrom(...choices);
const words = (text) => oneOf(text.split(' '));
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''));
const many = (part, maxLength, separator = '') =>
  fc.array(part, { maxLength, size: 'max' }).map((all) => all.join(separator));
const quoted = (part) => part.map((text) => JSON.stringify(text));
const madeOf = (pieces, maxLength) => quoted(many(oneOf(pieces), maxLength));

const text = fc.oneof(
  words('.user .pass .empty .num .json .raw $.user "" "a" "b" "," "\\n" "YWRtaW4=" "MFSG22LO" "string" "int"'),
  madeOf(['a', 'b', 'ab', 'Cd', 'HTTP', ' ', ' ', '_', '-'], 9),
  madeOf(
    [
      'a',
      'B',
      'é',
      'É',
      'ß',
      '€',
      '😀',
      ' ',
      '\n',
      '\t',
      '\b',
      '\u00a0',
      '\u2028',
      '\x7f',
      '"',
      '\\',
      '<',
      '=',
      '1',
      '.',
    ],
    6,
  ),
  madeOf(['/', '/', '.', '..', 'a', 'b.c'], 6),
  madeOf(['0', '1', '7', '9', '.', '-', '0x', '_', 'e'], 4),
  madeOf(['YQ', 'YWI', 'Y', '=', '=', '\n', '!'], 5),
);
const integer = fc.oneof(fc.integer({ min: -3, max: 12 }).map(String), words("0 1 2 2.0 0x5 'a'"));
const float = words('0.5 1.5 -2.25 0.1 0.2 2.675 1e6 1e-7 123456.789 3.0 1e21 0.125 -0.0');
const bool = words('true false');
const scalar = fc.oneof(
  text,
  text,
  integer,
  float,
  bool,
  words('nil .missing 9223372036854775807'),
  oneOf(['(add 1 2)', '(index .user 0)']),
);
const item = fc.oneof(
  scalar,
  words('1 2 "a" ""'),
  oneOf(['(list)', '(list 1)', '(dict "a" 1)', '(dict "b" "")', '(dict)']),
);
const list = fc.oneof(
  joined('(list ', many(item, 4, ' '), ')'),
  oneOf(['(splitList "," "b,a,,c")', '(until 3)', '(rest list)', '(fromJson .json).l']),
);
const dict = fc.oneof(
  joined('(dict ', many(joined(words('"a" "b" "c"'), ' ', item), 3, ' '), ')'),
  oneOf(['(fromJson .json)']),
);
const any = fc.oneof(scalar, scalar, scalar, list, dict, oneOf(['.', '(split "," "x,y")']));
const directive = joined(
  '%',
  many(oneOf([...'-+0 ']), 2),
  oneOf(['', '', '3', '8']),
  oneOf(['', '', '.0', '.2']),
  oneOf([...'vvssddqxXfgtTcob%z']),
);
const url = joined(
  oneOf(['', 'https://', 'PG://', '//', 'a:']),
  oneOf(['', '', 'u@', 'u:p%40!@', ':@']),
  oneOf(['', 'h.example', 'h:5432']),
  many(oneOf(['/', 'a', ' ', '%2F', '%', ':', 'é', '?', 'q=1', '#', '*', '(']), 5),
);
const urlPart = joined(
  words('"scheme" "host" "path" "query" "fragment" "userinfo" "opaque"'),
  ' ',
  madeOf(['a', '/', ':', ' ', '@', '*', '?'], 3),
);

const byType = { string: text, int: integer, float, bool, dict, any };
const byName = {
  list: fc.oneof(list, list, list, any),
  lists: list,
  a: fc.oneof(integer, text, any),
  b: fc.oneof(integer, text, any),
  bounds: words('0 1 2 3 5 -1'),
  key: words('"a" "b" "k" "z"'),
  keys: words('"a" "b" "l" 0 1'),
  collection: fc.oneof(list, dict, any),
  keysDefaultAndDict: oneOf([
    '"a" "none" (dict "a" 1)',
    '"o" "a" "b" 0 (fromJson .json)',
    '"o" "x" 0 (fromJson .json)',
    '"k"',
  ]),
  pattern: madeOf(
    ['a', 'b*', '(a|b)', '(?P<n>.)', '\\w+', '\\s', '\\b', '^', '$', '[^a]', '(?i)', '?', 'é', '(', '\\pL', 'x{0,2}'],
    3,
  ),
  replacement: madeOf(['$1', '${1}', '$1x', '$n', '${n}', '$0', '$01', '$$', '$', '-', '${'], 3),
  format: quoted(many(fc.oneof(directive, directive, oneOf(['|'])), 3)),
  url: quoted(url),
  parts: fc.oneof(joined('(urlParse ', quoted(url), ')'), joined('(dict ', many(urlPart, 4, ' '), ')')),
};

/** A call with arguments that suit the function's signature, mostly. */
export function callOf({ name, signature }) {
  const parameters = [...signature.matchAll(/(\w+) (\.\.\.)?(\w+)[,)]/g)].map(([, label, variadic, type]) => {
    const suited = name === 'mustFromJson' ? fc.oneof(words('.json'), text) : (byName[label] ?? byType[type]);
    const argument = fc.oneof({ weight: 20, arbitrary: suited }, { weight: 1, arbitrary: any });
    return joined(' ', variadic ? many(argument, 3, ' ') : argument);
  });
  return joined(name, ...parameters);
}

/** Prints a result in the ways that tell types, and nil from empty, apart. */
export const probe = (call) => `{{ $r := ${call} }}{{ $r }}|{{ typeOf $r }}|{{ toJson $r }}`;

const operand = fc.oneof(words('. $ $a $b $a $b .user .empty .missing $.num $.empty $.pass $d $d.k'), item, list, dict);
const pipeline = fc.oneof(
  operand,
  operand,
  joined(words('and or default coalesce eq list cat'), ' ', operand, ' ', operand),
  joined(operand, ' | ', words('not quote toJson len empty toString print upper')),
  joined('set $d "k" ', words('$a $.user $.empty 1'), ' | len'),
);
const action = (...parts) => joined(oneOf(['{{', '{{ ', '{{- ']), ...parts, oneOf(['}}', ' }}', ' -}}']));

const { block, loopBlock } = fc.letrec((tie) => {
  const blockOf = (self, extra) => {
    const otherwise = (kind) =>
      fc.oneof(oneOf(['']), joined(action('else'), tie(self)), joined(action(`else ${kind} `, pipeline), tie(self)));
    const statement = fc.oneof(
      { maxDepth: 3, depthIdentifier: 'block' },
      fc.oneof(
        oneOf(['x', ' \n', ' y ', '{{/* c */}}']),
        action(pipeline),
        action(
          words('$a $b'),
          words(':= =').map((mark) => ` ${mark} `),
          pipeline,
        ),
        action('template "t" ', pipeline),
        ...extra,
      ),
      ...['if', 'with'].map((kind) => joined(action(`${kind} `, pipeline), tie(self), otherwise(kind), action('end'))),
      joined(
        action(
          'range ',
          oneOf(['', '$a := ', '$a, $b := ', '$b = ', '$a, $b = ']),
          fc.oneof(list, dict, oneOf(['$', '.missing', 'splitList "m" $.user'])),
        ),
        tie('loopBlock'),
        oneOf(['', '{{ else }}none']),
        action('end'),
      ),
    );
    return many(statement, 3);
  };
  return { block: blockOf('block', []), loopBlock: blockOf('loopBlock', [action(words('break continue'))]) };
});

/** Valid templates that exercise control flow, variables and trimming. */
export const program = joined(
  '{{ define "t" }}<{{ . }}>{{ end }}{{ $a := 1 }}{{ $b := .user }}{{ $d := dict }}',
  fc.oneof(block, joined('{{ range until 2 }}', loopBlock, '{{ end }}')),
  '{{ $a }}{{ $b }}{{ $d }}',
);

const fragment = fc.oneof(
  oneOf([' ', ' ', ' ', '\n']),
  words('.user .missing . $ $x := = , | ( ) len print "a" `b` 1'),
  words(
    '{{ }} }}{{ {{- -}} /* */ if else end with range define template block break nil true " \' \\ - + .5 0x 0b1 0o 08 1_0 _ e 1e3 p2 i é € :',
  ),
);

/** Mostly broken templates, from pieces of the syntax. */
export const soup = fc.oneof(
  joined('{{', many(fragment, 4), '}}'),
  joined('{{ ', many(fragment, 7, ' '), ' }}', oneOf(['', '{{ end }}'])),
  joined('{{ ', many(oneOf([...'0179_.xebop-+']), 5), ' }}'),
  joined(
    '{{ ',
    oneOf(['"', "'", '`']).chain((quote) =>
      joined(
        quote,
        many(words('a é \\n \\x41 \\xff \\303 \\400 \\u00e9 \\ud800 \\U0001F600 \\q \\" \\\' \\\\ \r'), 2),
        quote,
      ),
    ),
    ' }}',
  ),
);
