import type { Encoding } from '../encoding';
import { parseDotenv } from './dotenv';
import { parseIni } from './ini';
import { parseJson } from './json';
import { LimitExceeded, LIMITS, tooDeep } from './limits';
import { endsLinesWithCr, lineEnd, lineStart } from './lines';
import { noteMergeKeys } from './merge-keys';
import type { Document, Format, Problem, Syntax } from './model';
import { parseYaml } from './yaml';

export interface ParseOptions {
  readonly format?: Format;
  readonly encoding?: Encoding;
}

const CR_ENDINGS: Problem = {
  kind: 'encoding',
  span: { start: 0, end: 0 },
  message: 'Its lines end with CR alone, which sops cannot read in this format. Save it with LF line endings.',
};
// How an encrypted binary file starts, which is still there when it has been cut short.
const ENVELOPE_START = /^\s*\{\s*"data":\s*"ENC\[AES256_GCM,/;

const PASTED = [
  [/^```/m, 'Remove the ``` lines of Markdown.'],
  [/(?:^ {0,200}-?|:)\u00a0/m, 'There is a no-break space here; replace it with an ordinary one.'],
] as const;
const CONFLICT_MARKERS = 3;

/** Never throws: what cannot be read comes back as problems. */
export function parse(path: string, text: string, options: ParseOptions = {}): Document {
  const { encoding = 'utf-8', format = formatOf(path, text) } = options;
  const syntax = encoding === 'invalid' && format !== 'binary' ? unreadable(badEncoding(text)) : read(format, text);
  const { roots, comments, problems } = syntax;
  noteMergeKeys(text, roots);
  return {
    path,
    text,
    encoding,
    format,
    roots,
    comments,
    problems: explained(text, problems.slice(0, LIMITS.problems)),
  };
}

/** Parses changed text as its earlier version was parsed. */
export function reparse(document: Document, text: string): Document {
  return parse(document.path, text, document);
}

/** The format that sops takes a file name for. */
export function formatOfName(path: string): Format {
  if (/\.ya?ml$/.test(path)) return 'yaml';
  if (path.endsWith('.json')) return 'json';
  if (path.endsWith('.env')) return 'dotenv';
  return path.endsWith('.ini') ? 'ini' : 'binary';
}

/** Names prove nothing once a file is encrypted, since sops can be told any format, so its metadata is asked too. */
function formatOf(path: string, text: string): Format {
  const named = formatOfName(path);
  const opensAsJson = /^\s*\{/.test(text);
  if (named === 'yaml' && opensAsJson && /^\}\r?\n\{\s*"/m.test(text)) return 'json';
  if (named === 'yaml' || named === 'json') return (!opensAsJson && formatOfMetadata(text)) || named;
  if (isJsonEnvelope(text)) return /^\s*\{\s*"data":\s*"[^"]*",\s*"sops"/.test(text) ? 'binary' : 'json';
  if (!text.includes('ENC[') || isProseOrTemplate(path)) return named;
  const told = formatOfMetadata(text);
  if (told && (told !== 'yaml' || parsesCleanly(text))) return told;
  if (named !== 'binary') return named;
  // Under such a name or in such a shape it is no quotation, even when it is damaged or cut short.
  return holdsYamlCiphertext(text) && (/\.(sops|enc|encrypted)$/.test(path) || isShapedLikeYaml(path, text))
    ? 'yaml'
    : 'binary';
}

function formatOfMetadata(text: string): Format | undefined {
  if (!text.includes('ENC[')) return undefined;
  if (/^sops_mac=ENC\[/m.test(text)) return 'dotenv';
  if (/^\[sops\]\r?$/m.test(text) && /^mac *= *ENC\[/m.test(text)) return 'ini';
  return /^sops:\r?$/m.test(text) && /^ +mac: ENC\[/m.test(text) ? 'yaml' : undefined;
}

function isProseOrTemplate(path: string): boolean {
  return /\.(md|mdx|markdown|rst|adoc|html|j2|jinja2?|tmpl|tpl|gotmpl|patch|diff)$/i.test(path);
}

export function holdsYamlCiphertext(text: string): boolean {
  return /^[ \t]{0,200}[\w.-]+: ENC\[AES256_GCM,/m.test(text);
}

/** It opens with a key, and at most a few unindented lines, such as those of a conflict, are not keys. */
function isShapedLikeYaml(path: string, text: string): boolean {
  if (/\.(txt|text|log|out|org|tex|snap|golden)$|\/[A-Z]+$|[Mm]akefile$|[Jj]ustfile$/.test(path)) return false;
  const isKey = (line: string): boolean => /^[\w.-]+:( |$)|^(---|\.\.\.)$/.test(line);
  const [first = '', ...rest] = text.match(/^[^\s#].*/gm) ?? [];
  return isKey(first) && rest.filter((line) => !isKey(line)).length <= CONFLICT_MARKERS;
}

function isJsonEnvelope(text: string): boolean {
  if (ENVELOPE_START.test(text)) return true;
  // One whose first lines are damaged.
  if (
    text.slice(0, 100).includes('ENC[AES256_GCM,') &&
    /"data|\{/.test(text.slice(0, 60)) &&
    text.includes('\t"sops": {')
  )
    return true;
  return /^\s*\{\s*"/.test(text) && /"sops":\s*\{/.test(text) && text.includes('"ENC[');
}

// Source code and notes can quote a whole encrypted file.
function parsesCleanly(text: string): boolean {
  return read('yaml', text).problems.length === 0;
}

function read(format: Format, text: string): Syntax {
  try {
    switch (format) {
      case 'yaml':
        return parseYaml(text);
      case 'json':
        return parseJson(text);
      case 'dotenv':
        return endsLinesWithCr(text) ? unreadable(CR_ENDINGS) : parseDotenv(text);
      case 'ini':
        return endsLinesWithCr(text) ? unreadable(CR_ENDINGS) : parseIni(text);
      case 'binary':
        return isJsonEnvelope(text) ? parseJson(text) : { roots: [], comments: [], problems: [] };
    }
  } catch (error) {
    // The libraries recurse, so a RangeError is a stack overflow.
    const limit = error instanceof RangeError ? tooDeep() : error;
    const offset = limit instanceof LimitExceeded ? limit.offset : 0;
    const span = { start: offset, end: offset };
    if (limit instanceof LimitExceeded) return unreadable({ kind: 'limit', span, message: limit.message });
    return unreadable({ kind: 'syntax', span, message: `It cannot be parsed as ${format}.` });
  }
}

/** Text that was pasted from a page or a chat fails in ways that cannot be seen, and that no parser names. */
function explained(text: string, problems: readonly Problem[]): readonly Problem[] {
  const [first, ...rest] = problems;
  if (first?.kind !== 'syntax') return problems;
  const lines = text.slice(lineStart(text, first.span.start), lineEnd(text, first.span.end));
  const cause = PASTED.find(([sign]) => sign.test(lines))?.[1];
  return cause ? [{ ...first, message: `${first.message} ${cause}` }, ...rest] : problems;
}

function unreadable(problem: Problem): Syntax {
  return { roots: [], comments: [], problems: [problem] };
}

function badEncoding(text: string): Problem {
  const nul = text.indexOf('\0');
  const start = nul >= 0 ? nul : Math.max(0, text.search(/[\x80-\xff]/));
  const cause = nul >= 0 ? 'holds NUL bytes, as UTF-16 without a byte order mark does' : 'is not valid UTF-8';
  return { kind: 'encoding', span: { start, end: start + 1 }, message: `It ${cause}. Save it as UTF-8.` };
}
