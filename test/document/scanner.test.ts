import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseWithLibrary } from '../../server/src/document/yaml/library';
import { scanYaml } from '../../server/src/document/yaml/scanner';
import { runs } from '../support/runs';
import { awkward, mutated, yamlText } from './generate';

/** Returns the share of the texts that the scanner answered for. */
function checkAgreement(texts, count) {
  let answered = 0;
  const property = fc.property(texts, (text) => {
    const scanned = scanYaml(text);
    if (!scanned) return;
    answered++;
    expect(scanned).toEqual(parseWithLibrary(text));
  });
  fc.assert(property, runs(count));
  return answered / runs(count).numRuns;
}

describe('the scanner agrees with the yaml package', () => {
  it('on generated YAML, nearly all of which it reads', () => {
    expect(checkAgreement(yamlText, 600)).toBeGreaterThan(0.95);
  });

  it.each(['a:\n\n#c\n---', '- "one\n| two"\n- v\n', "- 'it''\n'\n", '- &a\n\n#c\n  x\n- b: c\n'])('on %j', (text) => {
    expect(scanYaml(text)).toEqual(parseWithLibrary(text));
  });

  it('on damaged YAML', () => {
    expect(checkAgreement(mutated(yamlText), 2000)).toBeGreaterThan(0.1);
  });

  it('on short runs of indicators', () => {
    const line = fc.tuple(fc.constantFrom('a: ', 'b:', '- ', '  ', ' ', '', 'c: |\n ', 'd: [', 'e: "'), awkward);
    const texts = fc.array(line, { maxLength: 3 }).map((lines) => lines.map((parts) => parts.join('')).join('\n'));
    expect(checkAgreement(texts, 3000)).toBeGreaterThan(0.1);
  });
});

it.each(['a: b: c', 'a: "open', '\ta: 1', 'a: *nowhere', '? a\n: b', '%YAML 1.1\n---\na: 1', 'a: {{ x }}', 'text'])(
  'gives up on %j',
  (text) => expect(scanYaml(text)).toBeUndefined(),
);
