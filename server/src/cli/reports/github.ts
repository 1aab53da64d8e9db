// GitHub Actions' workflow commands, which become annotations on a pull request.
import { printable } from '../output';
import type { Report } from './report';

const LEVELS = { error: 'error', warning: 'warning', information: 'notice' } as const;

export function githubReport({ findings }: Report): string {
  const escape = (text: string, special: RegExp): string => printable(text.replace(special, encodeURIComponent));
  return findings
    .map(({ rule, severity, file, line, column, endLine, endColumn, message }) => {
      // GitHub takes columns only for a range within one line.
      const columns = line === endLine ? `,col=${column},endColumn=${endColumn}` : '';
      const place = `file=${escape(file, /[%\r\n:,]/g)},line=${line},endLine=${endLine}${columns}`;
      return `::${LEVELS[severity]} ${place},title=${rule}::${escape(message, /[%\r\n]/g)}\n`;
    })
    .join('');
}
