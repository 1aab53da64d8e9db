import { type Document, lineEnd, type Span } from '../../document';
import { declaresOurKind, isConfigFile } from '../../repository';
import { mentionsSops } from '../../schemes/sops';

/** Whether a file that does not parse is ours to report. Other YAML belongs to other tools. */
export function isOurFile({ path, text, format, roots }: Document): boolean {
  if (isConfigFile(path) || text === '') return true;
  const readable = text.replaceAll('\0', '');
  if (format === 'binary') return roots.length > 0;
  if (mentionsSops(readable)) return true;
  // An unquoted {{ … }} marks a template for Helm, Ansible or the like, which is not YAML until it is rendered.
  const isTemplate = /^[^#"'\n]*\{[{%]/m.test(readable);
  return declaresOurKind(readable) && !isTemplate;
}

/** The first line of each conflict that git has marked. */
export function conflictMarkers({ text }: Document): Span[] {
  if (!/^>{7}( |\r?$)/m.test(text)) return [];
  return [...text.matchAll(/^<{7}(?= |\r?$)/gm)].map(({ index }) => ({ start: index, end: lineEnd(text, index) }));
}
