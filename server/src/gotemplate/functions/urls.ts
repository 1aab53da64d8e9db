import { hex, type Bytes } from '../bytes';
import { fail, unmodelled } from '../runtime/faults';
import { dict, type Dict } from '../runtime/values';
import { define, type Family } from './define';

// Ordinary URLs only. Go's treatment of stranger ones has changed from release to release.
const scheme = /^([a-z][a-z\d+.-]*):/i;
const hostAndPort = /^([\w.-]*)(?::\d*)?$/;
const userinfo = /^[\w.:~!$&'()*+,;=%@-]*$/;

export function percentEncode(text: Bytes, allowed: string): Bytes {
  return text.replace(/[^\w.~-]/g, (byte) =>
    allowed.includes(byte) ? byte : `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`,
  );
}

function percentDecode(text: Bytes): Bytes {
  if (/%(?![\da-f]{2})/i.test(text)) fail('The URL has an invalid % escape.');
  return text.replace(/%(..)/g, (_, digits: string) => String.fromCharCode(parseInt(digits, 16)));
}

function cut(text: Bytes, separator: string): [Bytes, Bytes | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

function normalUserinfo(text: Bytes): Bytes {
  if (!userinfo.test(text)) unmodelled();
  return cut(text, ':')
    .flatMap((part) => (part === undefined ? [] : percentEncode(percentDecode(part), '$&+,;=')))
    .join(':');
}

function hierarchy(rest: Bytes, hasScheme: boolean): Record<string, Bytes> {
  if (!rest.startsWith('/')) {
    if (hasScheme) return { opaque: rest };
    if (cut(rest, '/')[0].includes(':')) fail('The URL has a colon but no scheme.');
  }
  if (!rest.startsWith('//') || (!hasScheme && rest.startsWith('///'))) return { path: percentDecode(rest) };
  const [authority] = cut(rest.slice(2), '/');
  const at = authority.lastIndexOf('@');
  const [host, hostname = ''] = hostAndPort.exec(authority.slice(at + 1)) ?? unmodelled();
  const path = percentDecode(rest.slice(2 + authority.length));
  return { host, hostname, path, userinfo: at < 0 ? '' : normalUserinfo(authority.slice(0, at)) };
}

function parseUrl(url: Bytes): Dict {
  const [address, fragment = ''] = cut(url, '#');
  if (/[^ -~\x80-\xff]/.test(address)) fail('The URL contains a control character.');
  const [prefix = '', name = ''] = scheme.exec(address) ?? [];
  const [rest, query = ''] = cut(address.slice(prefix.length), '?');
  const parts = { host: '', hostname: '', path: '', opaque: '', userinfo: '', ...hierarchy(rest, name !== '') };
  return dict(Object.entries({ ...parts, scheme: name.toLowerCase(), query, fragment: percentDecode(fragment) }));
}

function joinUrl({ entries }: Dict): Bytes {
  const part = (key: string): Bytes => {
    const value = entries.has(key) ? entries.get(key) : '';
    return typeof value === 'string' ? value : fail(`The URL's ${key} must be a string.`);
  };
  const marked = (before: string, text: Bytes, after = ''): Bytes => text && before + text + after;
  const user = marked('', normalUserinfo(part('userinfo')), '@');
  const host = percentEncode(part('host'), '!$&\'()*+,;=:[]<>"');
  const path = part('path') === '*' ? '*' : percentEncode(part('path'), '$&+,/:;=@');
  const hasAuthority = Boolean(user || host || (part('scheme') && path));
  const slash = host && /^[^/]/.test(path) ? '/' : hasAuthority || !cut(path, '/')[0].includes(':') ? '' : './';
  const body = part('opaque') || (hasAuthority ? `//${user}${host}` : '') + slash + path;
  const fragment = percentEncode(part('fragment'), '$&+,/:;=?@!()*');
  return marked('', part('scheme'), ':') + body + marked('?', part('query')) + marked('#', fragment);
}

export const urls: Family = {
  urlParse: define(['url string'], 'dict', parseUrl),
  urlJoin: define(['parts dict'], 'string', joinUrl),
};
