import { parse, render } from '../../server/src/gotemplate/index';

export const hidden = { hidden: true };

export function contextOf(values) {
  return new Map(Object.entries(values).map(([key, value]) => [key, value.hidden ? value : Buffer.from(value)]));
}

export function run(source, values = {}, options = {}) {
  const parsed = parse(source, options);
  return parsed.ok ? render(parsed.template, contextOf(values)) : parsed;
}

/** The output as one string, with what is not known in angle quotes, or the problem's kind and the text it points at. */
export function preview(source, values, options) {
  const result = run(source, values, options);
  if (!result.ok) return `${result.problem.kind}: ${textAt(source, result.problem.span)}`;
  return result.segments
    .map((segment) => {
      if (segment.kind === 'text') return Buffer.from(segment.bytes).toString();
      if (segment.kind === 'hidden') return `‹${segment.key}›`;
      return segment.kind === 'derived' ? `‹from ${segment.keys}›` : `‹cannot ${segment.functions}›`;
    })
    .join('');
}

export const textAt = (source, { start, end }) => source.slice(start, end);
