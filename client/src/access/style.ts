// Every colour is the theme's own. The way runs down a spine on the left, from which the readers branch off.
export const STYLE = `
body {
  --line: color-mix(in srgb, var(--vscode-foreground) 40%, transparent);
  --edge: var(--vscode-contrastBorder, color-mix(in srgb, var(--vscode-foreground) 20%, transparent));
  --muted: var(--vscode-descriptionForeground);
  --spine: 26px;
  padding: 16px 22px 32px;
  color: var(--vscode-editor-foreground);
  line-height: 1.35;
}
h1 { margin: 0; font-size: 1.35em; font-weight: 600; overflow-wrap: anywhere; }
h2 { margin: 24px 0 6px; font-size: 1em; font-weight: 600; }
.summary { margin: 4px 0 14px; color: var(--muted); }
.row { display: flex; flex-wrap: wrap; gap: 6px; }

button { font: inherit; color: inherit; text-align: left; cursor: pointer; }
button:focus-visible { outline: 2px solid var(--vscode-focusBorder); outline-offset: 2px; }
.node {
  --accent: var(--muted);
  display: block;
  box-sizing: border-box;
  width: fit-content;
  max-width: 100%;
  padding: 4px 12px 5px 10px;
  border: 1px solid var(--edge);
  border-left: 3px solid var(--accent);
  border-radius: 5px;
  background: color-mix(in srgb, var(--accent) 8%, var(--vscode-editor-background));
  overflow-wrap: anywhere;
}
button.node:hover { background: color-mix(in srgb, var(--accent) 20%, var(--vscode-editor-background)); }
.kind, .name, .detail, .how, .note { display: block; }
.kind, .detail, .word, .note { color: var(--muted); font-size: 0.88em; }
.name { font-weight: 600; }
.yours { --accent: var(--vscode-charts-green); }
.file, .applier { --accent: var(--vscode-charts-blue); }
.namespace { --accent: var(--vscode-charts-purple); }
.subject { --accent: var(--tone); }
.keys { padding: 6px 8px 8px; border: 1px dashed var(--line); border-radius: 8px; }
.how { margin-bottom: 4px; font-size: 0.92em; color: var(--muted); }

.arrow { position: relative; width: 0; height: 14px; margin: 0 0 7px var(--spine); border-left: 2px solid var(--line); }
.arrow::after { content: ''; position: absolute; top: 100%; left: -6px; border: 5px solid transparent; border-top: 7px solid var(--line); }

/* Several routes hang from a rail, one below the other. */
.route:not(:only-child) { position: relative; margin-left: var(--spine); padding: 14px 0 8px 24px; border-left: 2px solid var(--line); }
.route:not(:only-child):last-child { border-color: transparent; }
.route:not(:only-child) > .arrow:first-child { display: none; }
.route:not(:only-child)::before { content: ''; position: absolute; top: 0; left: -2px; box-sizing: border-box; width: 26px; height: 44px; border: solid var(--line); border-width: 0 0 2px; }
.route:not(:only-child):last-child::before { border-left-width: 2px; border-bottom-left-radius: 8px; }

.readers { margin: 0 0 0 var(--spine); padding: 0; list-style: none; }
.reader { --tone: var(--vscode-terminal-ansiCyan, var(--vscode-charts-blue)); position: relative; padding: 14px 0 0 24px; border-left: 2px solid var(--line); }
.reader:last-child { border-color: transparent; }
.reader::before { content: ''; position: absolute; top: 0; left: -2px; box-sizing: border-box; width: 26px; height: 29px; border: solid var(--line); border-width: 0 0 2px; }
.reader:last-child::before { border-left-width: 2px; border-bottom-left-radius: 8px; }
.reader .how { align-self: center; margin: 0 0 0 2px; color: inherit; font-size: 1em; }
.indirect { --tone: var(--vscode-charts-yellow); }
.unknown { --tone: var(--muted); }
.indirect .subject, .unknown .subject { border-style: dashed dashed dashed solid; }
.subject .kind, .subject .name, .link .kind, .link .name { display: inline; }
.subject .kind, .link .kind { margin-right: 5px; }
.chain { margin: 5px 0 0 13px; gap: 4px 6px; }
.hop { display: flex; align-items: baseline; gap: 6px; max-width: 100%; }
.link { padding: 0 8px 1px; border: 1px solid var(--edge); border-radius: 10px; background: none; }
.link .name { font-size: 0.92em; font-weight: 400; }
button.link .name, .inline { color: var(--vscode-textLink-foreground); }
.note { margin: 3px 0 0 13px; font-style: italic; }
.none { margin: 8px 0 0; color: var(--muted); }

.limits { max-width: 80ch; margin: 0; padding-left: 18px; color: var(--muted); }
.limits li { margin-bottom: 3px; overflow-wrap: anywhere; }
.inline { padding: 0; border: 0; background: none; text-decoration: underline; }
`;
