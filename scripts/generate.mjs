// `npm run generate`: writes the references and the schema that are made from the code.
import { writeFileSync } from 'node:fs';
import { importTypeScript } from './import-typescript.mjs';

const { generatedFiles } = await importTypeScript('scripts/reference/index.ts');
for (const [path, content] of Object.entries(generatedFiles())) writeFileSync(path, content);
