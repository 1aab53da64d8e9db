// Telling a template for Helm, Ansible or the like, which is no manifest until it is rendered, from a manifest.
import { basename } from '../../paths';

const UNQUOTED_ACTION = /^[^#"']*\{[{%]/;
const FOR_HELM_OR_JINJA = /\.(Values|Release|Chart|Files)\b|\{%/;
const OPENS_BLOCK_SCALAR = /:\s+[|>][-+\d]*\s*(#.*)?$/;

/** Braces in a block of text, or in a SealedSecret's own templates, are content. It works on text that does not parse. */
export function looksLikeTemplate(text: string): boolean {
  if (!/\{[{%]/.test(text)) return false;
  const isSealed = text.includes('SealedSecret');
  let contentBelow: number | undefined;
  for (const line of text.split(/\r\n?|\n/)) {
    const indent = line.search(/\S/);
    if (indent < 0) continue;
    if (contentBelow !== undefined && indent <= contentBelow) contentBelow = undefined;
    if (UNQUOTED_ACTION.test(line) && (contentBelow === undefined || FOR_HELM_OR_JINJA.test(line))) return true;
    if (OPENS_BLOCK_SCALAR.test(line) || (isSealed && /^\s+data:\s*(#.*)?$/.test(line))) contentBelow ??= indent;
  }
  return false;
}

export function isNamedExample(path: string): boolean {
  return /(^|[._-])(example|sample|template|dist|schema)([._-]|$)/i.test(basename(path));
}
