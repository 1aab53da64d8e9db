import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { compileGoRegexp } from '../../server/src/go-regexp';

const TEXTS = ['', 'a', 'b', 'ab', 'A', 'a\n', '\na', 'a-b', 'a|b', 'xb', 'ax'];

test.each(['^(a|b)$', '^a$', '^(a-b)$', '^(a|)$', '^a|b$', '^(a)|(b)$', '^(a|.)$'])(
  '%s matches as in RE2',
  (pattern) => {
    const engine = RE2JS.compile(pattern);
    expect(TEXTS.filter(compileGoRegexp(pattern))).toEqual(TEXTS.filter((text) => engine.test(text)));
  },
);
