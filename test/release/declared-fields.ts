import ts from 'typescript';

const FILE = 'test/release/shapes.ts';

/** A line for each field in shapes.ts, and for each value of a field that has a fixed set of them. */
export function declaredFields() {
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const program = ts.createProgram([FILE], ts.convertCompilerOptionsFromJson(config.compilerOptions, '.').options);
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(FILE);
  const [error] = program.getSemanticDiagnostics(source);
  if (error) throw new Error(`${FILE}: ${ts.flattenDiagnosticMessageText(error.messageText, '\n')}`);

  const below = (type, pathOf) =>
    checker.getPropertiesOfType(type).flatMap((field) => lines(checker.getTypeOfSymbol(field), pathOf(field.name)));

  function lines(type, path) {
    if (type.flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Null)) return [];
    if (type.isUnion()) return type.types.flatMap((one) => lines(one, path));
    if (type.isStringLiteral()) return [`${path}: string`, `${path} = ${type.value}`];
    if (checker.isArrayLikeType(type)) return lines(type.getNumberIndexType(), `${path}[]`);
    if (type.flags & ts.TypeFlags.Object || type.isIntersection()) return below(type, (name) => `${path}.${name}`);
    return [`${path}: ${checker.typeToString(checker.getBaseTypeOfLiteralType(type))}`];
  }

  const shapes = checker.getTypeAtLocation(source.statements.find(ts.isInterfaceDeclaration));
  return below(shapes, (name) => `type ${name} `);
}
