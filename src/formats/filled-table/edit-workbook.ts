// Edits the parts of the user's workbook, so that its other sheets, styles and formulas survive an export.
import { memoize } from 'es-toolkit';
import { listSheets, openParts, type Parts } from '../../dataset/workbook/parts.ts';
import { writeZip } from '../zip.ts';
import { editSheet } from './edit-sheet.ts';
import type { TableEdits } from './plan-edits.ts';
import {
  createElement,
  extendRange,
  getAttribute,
  matchElements,
  parseRange,
  setAttributes,
} from '../../dataset/workbook/sheet-xml.ts';

const WORKBOOK_TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';
/** Pale yellow, as ARGB. */
const TINT = 'FFFFF2CC';

/** Appends a child to the list element `name`, and returns its index. */
function appendToList(
  parts: Parts,
  path: string,
  name: string,
  childName: string,
  create: (prefix: string, children: RegExpExecArray[]) => string,
) {
  let index = 0;
  parts.update(path, (xml) =>
    xml.replace(matchElements(name), (_, prefix: string, attributes: string, content: string = '') => {
      const children = [...content.matchAll(matchElements(childName))];
      index = children.length;
      return createElement(
        prefix,
        name,
        setAttributes(attributes, { count: index + 1 }),
        content + create(prefix, children),
      );
    }),
  );
  return index;
}

/** Returns a function from a cell style to its tinted copy. A workbook without styles gets no tint. */
function createTinter(parts: Parts, workbookPath: string): (style: number) => number {
  const path = parts.listRelated(workbookPath, 'styles').at(0)?.path;
  if (!path) return (style) => style;
  let fillId: number | undefined;
  return memoize((style: number) => {
    fillId ??= appendToList(parts, path, 'fills', 'fill', (prefix) => {
      const colour = createElement(prefix, 'fgColor', ` rgb="${TINT}"`);
      return createElement(prefix, 'fill', '', createElement(prefix, 'patternFill', ' patternType="solid"', colour));
    });
    return appendToList(parts, path, 'cellXfs', 'xf', (prefix, styles) => {
      const [, , attributes = '', content] = styles.at(style) ?? [];
      return createElement(prefix, 'xf', setAttributes(attributes, { fillId, applyFill: 1 }), content);
    });
  });
}

/** Extends the sheet's filter and table to the added columns, so that sorting keeps each row whole. */
function extendRanges(
  parts: Parts,
  paths: { workbook: string; sheet: string },
  sheetIndex: number,
  edits: TableEdits,
  added: { firstAddedColumn: number; lastAddedColumn: number },
): void {
  const { table, columns } = edits;
  const { firstAddedColumn, lastAddedColumn } = added;
  const extend = (reference: string) => {
    const { top, right } = parseRange(reference);
    const isOfTable = top === table.headerPosition && right < lastAddedColumn;
    return isOfTable ? extendRange(reference, lastAddedColumn) : reference;
  };
  const extendElements = (xml: string) =>
    xml.replace(/(?<=<(?:\w+:)?(?:autoFilter|table)\s[^>]*?\bref=["'])[^"']*/g, extend);
  if (lastAddedColumn < firstAddedColumn) return;

  parts.update(paths.sheet, (xml) => {
    const rowsEnd = xml.lastIndexOf('sheetData');
    return xml.slice(0, rowsEnd) + extendElements(xml.slice(rowsEnd));
  });
  parts.update(paths.workbook, (xml) =>
    xml.replace(matchElements('definedName'), (element, prefix: string, attributes: string, content: string = '') => {
      const isFilter =
        attributes.includes('_FilterDatabase') && getAttribute(attributes, 'localSheetId') === `${sheetIndex}`;
      return isFilter ? createElement(prefix, 'definedName', attributes, content.replace(/[^!]*$/, extend)) : element;
    }),
  );
  for (const { path } of parts.listRelated(paths.sheet, 'table')) {
    const [[, , attributes]] = parts.read(path).matchAll(matchElements('table'));
    const { top, right } = parseRange(getAttribute(attributes, 'ref'));
    // A table must name each of its columns, so it cannot grow across a gap.
    if (top !== table.headerPosition || right !== firstAddedColumn - 1) continue;
    parts.update(path, extendElements);
    for (const name of columns.slice(table.columns.length)) {
      appendToList(parts, path, 'tableColumns', 'tableColumn', (prefix, siblings) => {
        const id = 1 + Math.max(...siblings.map(([, , other]) => Number(getAttribute(other, 'id'))));
        return createElement(prefix, 'tableColumn', setAttributes('', { id, name }));
      });
    }
  }
}

/** Excel reports damage where this cache lists a cell that has no formula, and rebuilds it where it is missing. */
function removeCalculationChain(parts: Parts, workbookPath: string): void {
  for (const { path } of parts.listRelated(workbookPath, 'calcChain')) parts.entries.delete(path);
  for (const path of ['[Content_Types].xml', parts.getRelationshipsPath(workbookPath)])
    parts.update(path, (xml) => xml.replace(/<[^<>]*calcChain[^<>]*\/>/g, ''));
}

/** All of `sheets` belong to one workbook. */
export async function editWorkbook(sheets: readonly TableEdits[]): Promise<Blob> {
  const parts = await openParts(sheets[0].table.bytes);
  const { workbookPath } = parts;
  const getTintedStyle = createTinter(parts, workbookPath);
  const allSheets = listSheets(parts);
  for (const edits of sheets) {
    const sheetIndex = allSheets.findIndex(({ name }) => name === edits.table.sheet);
    const sheetPath = allSheets[sheetIndex]?.path ?? '';
    const { xml, replacesFormula, ...added } = editSheet(parts.read(sheetPath), edits, getTintedStyle);
    parts.entries.set(sheetPath, xml);
    extendRanges(parts, { workbook: workbookPath, sheet: sheetPath }, sheetIndex, edits, added);
    if (replacesFormula) removeCalculationChain(parts, workbookPath);
  }
  return writeZip(
    Array.from(parts.entries, ([path, content]) => ({ path, content })),
    { level: 6, type: WORKBOOK_TYPE },
  );
}
