// Reading and writing the pieces of SpreadsheetML (ECMA-376, part 1, 18) that an import reads and an export edits.
// They are edited as text, so that everything else in a part keeps its bytes. Elements may have a namespace prefix.
import { decodeXML, escapeUTF8 } from 'entities';
import { memoize } from 'es-toolkit';

/** Matches whole elements that do not nest. The groups are the prefix, the attributes and the content. */
export const matchElements = memoize(
  (name: string) => new RegExp(String.raw`<((?:\w+:)?)${name}(?=[\s/>])([^>]*?)(?:/>|>(.*?)</\1${name}>)`, 'gs'),
);

export function createElement(prefix: string, name: string, attributes: string, content = ''): string {
  return content ? `<${prefix}${name}${attributes}>${content}</${prefix}${name}>` : `<${prefix}${name}${attributes}/>`;
}

const matchAttribute = memoize((name: string) => new RegExp(String.raw`\s${name}\s*=\s*(["'])(.*?)\1`, 's'));

/** `name` is a pattern. */
export function getAttribute(attributes: string, name: string): string | undefined {
  const value = matchAttribute(name).exec(attributes)?.[2];
  return value && decodeXML(value);
}

/** An undefined value removes the attribute. */
export function setAttributes(attributes: string, values: Record<string, string | number | undefined>): string {
  return Object.entries(values).reduce((updated, [name, value]) => {
    const rest = updated.replace(matchAttribute(name), '').trimEnd();
    return value === undefined ? rest : `${rest} ${name}="${escapeUTF8(String(value))}"`;
  }, attributes);
}

/** Indices from 0, all inclusive. */
export interface CellRange {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

export function formatColumn(index: number): string {
  return (index >= 26 ? formatColumn(Math.floor(index / 26) - 1) : '') + String.fromCharCode(65 + (index % 26));
}

/** Reads `B2`, `A1:D7` or `$A$1:$D$7`. */
export function parseRange(reference = ''): CellRange {
  const corners = Array.from(reference.matchAll(/([A-Z]+)\$?(\d+)/g), ([, letters, digits]) => [
    letters.split('').reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1,
    Number(digits) - 1,
  ]);
  const [[left, top], [right, bottom]] = [corners.at(0) ?? [NaN, NaN], corners.at(-1) ?? [NaN, NaN]];
  return { left, top, right, bottom };
}

export interface SheetCell {
  readonly attributes: string;
  readonly content?: string;
}

/** A row's cells by column index. One without a reference follows the one before. */
export function parseCells(row = ''): Map<number, SheetCell> {
  let column = -1;
  return new Map(
    Array.from(row.matchAll(matchElements('c')), ([, , attributes, content]) => {
      const reference = getAttribute(attributes, 'r');
      column = reference ? parseRange(reference).left : column + 1;
      return [column, { attributes, content }];
    }),
  );
}

/** A row without a number follows the one before. */
export const getRowIndex = (attributes: string, previousIndex: number): number =>
  Number(getAttribute(attributes, 'r') ?? previousIndex + 2) - 1;

export const listMerges = (xml: string) =>
  Array.from(xml.matchAll(matchElements('mergeCell')), ([, , attributes]) =>
    parseRange(getAttribute(attributes, 'ref')),
  );

/** `reference` with its last column replaced, in the same notation. */
export function extendRange(reference: string, right: number): string {
  return reference.replace(/(?<=:\$?)[A-Z]+(?=\$?\d+$)/, formatColumn(right));
}

/** Text is an inline string, which a spreadsheet never evaluates. */
export function createCell(prefix: string, attributes: string, value: string | number | undefined): string {
  if (typeof value === 'number')
    return createElement(prefix, 'c', attributes, createElement(prefix, 'v', '', `${value}`));
  if (!value) return createElement(prefix, 'c', attributes);
  const text = escapeUTF8(value.replace(/[^\P{Cc}\t\n]|[\ufffe\uffff]/gu, ''));
  const content = createElement(prefix, 'is', '', createElement(prefix, 't', ' xml:space="preserve"', text));
  return createElement(prefix, 'c', `${attributes} t="inlineStr"`, content);
}
