// Asks the compiler what each entry point exports, and what the doc comments say of it.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  isTypeOnlyImportOrExportDeclaration,
  ModifierFlags,
  type Node,
  SyntaxKind,
} from 'typescript/ast';
import { API, type Checker, type Symbol, SymbolFlags } from 'typescript/sync';

/** One declaration: a function's overload, a member, or the head of a class or type. */
export interface Declared {
  signature: string;
  /** The first paragraph of its doc comment, or `''`. */
  summary: string;
}

/** A member of a class or an interface. */
export interface Member extends Declared {
  /** `''` for a constructor or a call signature. */
  name: string;
  /** The name of the class or interface that declares it. */
  owner: string;
}

/** Something that an entry point exports. */
export interface PublicName {
  name: string;
  kind: 'class' | 'function' | 'type';
  declarations: Declared[];
  /** Without those that it inherits from another public name. */
  members: Member[];
}

/** The parts that some kinds of declaration have. */
type Declaration = Node & {
  name?: Node;
  body?: Node;
  initializer?: Node;
  type?: Node;
  members?: readonly Declaration[];
  typeParameters?: readonly Node[];
  modifierFlags?: ModifierFlags;
};

const root = join(import.meta.dirname, '../..');

/** The public names of each entry point. */
export function readPublicNames(): Map<string, PublicName[]> {
  using api = new API({ cwd: root });
  const snapshot = api.createSnapshot({ openProjects: [join(root, 'tsconfig.json')] });
  const [{ checker, program }] = snapshot.getProjects();
  const entries = entryPoints().map(([entry, file]) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(file)!)!;
    return [entry, checker.getExportsOfModule(module)] as const;
  });
  const reader = new Reader(
    checker,
    entries.flatMap(([, symbols]) => symbols),
  );
  return new Map(
    entries.map(([entry, symbols]) => [entry, symbols.map((symbol) => reader.read(symbol))]),
  );
}

function entryPoints(): [entry: string, file: string][] {
  const list = JSON.parse(readFileSync(join(root, 'tsconfig.entries.json'), 'utf8'));
  const paths: Record<string, string[]> = list.compilerOptions.paths;
  return Object.entries(paths).map(([entry, [source]]) => [entry, join(root, source)]);
}

class Reader {
  readonly #checker: Checker;
  readonly #exported: Set<Node>;

  constructor(checker: Checker, exports: Symbol[]) {
    this.#checker = checker;
    this.#exported = new Set(exports.flatMap((symbol) => declarationsOf(this.#resolve(symbol))));
  }

  read(exported: Symbol): PublicName {
    const { name } = exported;
    const symbol = this.#resolve(exported);
    const nodes = declarationsOf(symbol);
    const head = nodes.find(({ kind }) => kind === SyntaxKind.ClassDeclaration) ?? nodes[0];
    if (!head.members) {
      const kind = head.kind === SyntaxKind.TypeAliasDeclaration ? 'type' : 'function';
      const declarations = nodes.map(describe);
      const type = this.#checker.getDeclaredTypeOfSymbol(symbol);
      if (type.isUnionType() && declarations[0].signature.includes('typeof')) {
        const choices = type.getTypes().map((choice) => this.#checker.typeToString(choice));
        declarations[0].signature = `${name} = ${choices.join(' | ').replaceAll('"', "'")}`;
      }
      return { name, kind, declarations, members: [] };
    }
    return this.#readStructure(exported, head);
  }

  /** A class or an interface. */
  #readStructure(exported: Symbol, head: Declaration): PublicName {
    const { name } = exported;
    const symbol = this.#resolve(exported);
    const isClass = head.kind === SyntaxKind.ClassDeclaration;
    const bases = this.#publicBases(symbol);
    const inherited = new Set(bases.flatMap((base) => this.#membersOf(base)));
    // A class that is exported as a type alone can't be constructed.
    const unnamed =
      isClass && declarationsOf(exported).some(isTypeOnlyImportOrExportDeclaration)
        ? []
        : head.members!.filter((member) => !member.name);
    // `Partial` makes a member optional without its declaration saying so.
    const optional = this.#checker
      .getPropertiesOfType(this.#checker.getDeclaredTypeOfSymbol(symbol))
      .filter(({ flags }) => flags & SymbolFlags.Optional)
      .map((property) => property.name);
    const members = [...withoutImplementation(unnamed), ...this.#membersOf(symbol)]
      .filter((member) => isPublic(member) && !inherited.has(member))
      .map((node) => {
        const member = { ...describe(node), name: nameOf(node), owner: nameOf(node.parent) };
        if (optional.includes(member.name))
          member.signature = member.signature.replace(/^\w+(?=:)/, '$&?');
        return member;
      });
    const parameters = head.typeParameters?.map(nameOf);
    const signature =
      name +
      (parameters ? `<${parameters.join(', ')}>` : '') +
      (bases.length > 0 ? ` extends ${bases.map((base) => base.name).join(', ')}` : '');
    const declarations = [{ signature, summary: summaryOf(head) }];
    return { name, kind: isClass ? 'class' : 'type', declarations, members };
  }

  /** The nearest bases that have an entry of their own. The others' members are shown in place. */
  #publicBases(symbol: Symbol): Symbol[] {
    const type = this.#checker.getDeclaredTypeOfSymbol(symbol);
    if (!type.isClassOrInterface()) return [];
    return this.#checker.getBaseTypes(type).flatMap((base) => {
      const named = base.getSymbol();
      if (!named || named.name.startsWith('__')) return [];
      const isKnown = (node: Node) => this.#exported.has(node) || isForeign(node);
      return declarationsOf(named).some(isKnown) ? named : this.#publicBases(named);
    });
  }

  /** Static members, then those of an instance. */
  #membersOf(symbol: Symbol): Declaration[] {
    const checker = this.#checker;
    const members = [checker.getTypeOfSymbol(symbol), checker.getDeclaredTypeOfSymbol(symbol)]
      .flatMap((type) => checker.getPropertiesOfType(type))
      .flatMap(declarationsOf);
    return [...new Set(members)];
  }

  #resolve(symbol: Symbol): Symbol {
    const isReExport = symbol.declarations[0].kind === SyntaxKind.ExportSpecifier;
    return isReExport ? this.#checker.getAliasedSymbol(symbol) : symbol;
  }
}

function declarationsOf(symbol: Symbol): Declaration[] {
  return withoutImplementation(symbol.declarations.map((handle) => handle.resolve()!));
}

/** Callers can't see the signature that implements a set of overloads. */
function withoutImplementation(nodes: Declaration[]): Declaration[] {
  const overloads = nodes.filter((node) => !node.body);
  return overloads.length > 0 ? overloads : nodes;
}

function nameOf(node: Declaration): string {
  return node.name?.getText() ?? '';
}

function isForeign(node: Node): boolean {
  return !node.getSourceFile().fileName.startsWith(join(root, 'lib'));
}

function isPublic(member: Declaration): boolean {
  return (
    !((member.modifierFlags ?? 0) & (ModifierFlags.Private | ModifierFlags.Protected)) &&
    !isForeign(member) &&
    member.kind !== SyntaxKind.ClassStaticBlockDeclaration &&
    !/^(#|\[(?!Symbol\.))/.test(nameOf(member)) &&
    !commentOf(member).includes('@internal')
  );
}

function describe(node: Declaration): Declared {
  const { text } = node.getSourceFile();
  const end = node.body?.pos ?? (node.type && node.initializer ? node.type.end : node.end);
  const signature = text
    .slice(node.getStart(), end)
    .replace(/\/\*.*?\*\/|\/\/.*?\n/gs, '')
    .replace(/\s+/g, ' ')
    .replace(/^((export|declare|function|type|const|override|readonly) |\*)+|\basync |;$/g, '')
    .replace(/([(<[]) |, (?=[)>\]])| (?=[)\]])|(?<=[=:] )\| |;(?= })/g, '$1')
    .replace(/^get (\w+)\(\)/, '$1');
  return { signature, summary: summaryOf(node) };
}

function commentOf(node: Node): string {
  // A constant's comment belongs to the statement around it.
  const owner = node.kind === SyntaxKind.VariableDeclaration ? node.parent.parent : node;
  const text = owner.jsDoc?.at(-1)?.getText() ?? '';
  return text.slice(text.indexOf('/**') + '/**'.length, -'*/'.length).replace(/^ *\*/gm, '');
}

function summaryOf(node: Node): string {
  const [paragraph] = commentOf(node).trim().split('\n\n');
  return paragraph.replace(/{@link (.*?)}/g, '`$1`').replace(/\s+/g, ' ');
}
