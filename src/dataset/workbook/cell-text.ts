// Turns a worksheet's cells into text (ECMA-376, part 1, 18.3.1.4 and 18.8.30).
import { decodeXML } from 'entities';
import type { Parts } from './parts.ts';
import { getAttribute, matchElements, type SheetCell } from './sheet-xml.ts';

type NumberFormatter = (value: number) => string;

const DAY_MS = 86_400_000;
/** The built-in date and time formats, with those of East Asian and Thai locales. */
const DATE_FORMAT_RANGES = [
  [14, 22],
  [27, 36],
  [45, 47],
  [50, 58],
  [71, 81],
];
/** Excel shows no more. Further digits are binary rounding, as in 1.1000000000000001. */
const SIGNIFICANT_DIGITS = 15;

/** The text of all `name` elements in `xml`. */
function readText(xml: string, name: string): string {
  let text = '';
  for (const [, , , content = ''] of xml.matchAll(matchElements(name)))
    text += /^<!\[CDATA\[(.*)\]\]>$/s.exec(content)?.[1] ?? decodeXML(content);
  return text.replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

/** Leaves out the phonetic guides that Japanese Excel stores beside the text. */
const readRichText = (xml = '') => readText(xml.replace(matchElements('rPh'), ''), 't');

/** By style index. Only dates and leading zeros change a number's meaning, so other formats are ignored. */
function listNumberFormatters(stylesXml: string, epoch: number): (NumberFormatter | undefined)[] {
  const listAttributes = (list: string, name: string) =>
    [...stylesXml.matchAll(matchElements(list))].flatMap(([, , , content = '']) =>
      Array.from(content.matchAll(matchElements(name)), (match) => match[2]),
    );
  const getFormatId = (attributes: string) => Number(getAttribute(attributes, 'numFmtId'));
  const codes = new Map(
    listAttributes('numFmts', 'numFmt').map((format) => [getFormatId(format), getAttribute(format, 'formatCode')]),
  );
  const formatDate: NumberFormatter = (days) =>
    (new Date(epoch + Math.round(days * DAY_MS)).toJSON() ?? String(days)).replace('T00:00:00.000Z', '');

  return listAttributes('cellXfs', 'xf').map((style) => {
    const formatId = getFormatId(style);
    const code = codes.get(formatId);
    if (code && /^00+$/.test(code))
      return (value) => String(value).replace(/^\d+$/, (digits) => digits.padStart(code.length, '0'));
    const isDate = code
      ? /^[^#?]*[dhmsy][^#?]*$/i.test(code.replace(/"[^"]*"|\[[^\]]*\]|[\\_*].|General/gi, '').replace(/^0.*/, ''))
      : DATE_FORMAT_RANGES.some(([first, last]) => formatId >= first && formatId <= last);
    return isDate ? formatDate : undefined;
  });
}

/** Returns a function from a cell to its text. A formula gives its stored result, and an error gives nothing. */
export function createCellReader({ workbookPath, read, listRelated, entries }: Parts): (cell: SheetCell) => string {
  const readRelated = (type: string) =>
    listRelated(workbookPath, type)
      .map(({ path }) => (entries.has(path) ? read(path) : ''))
      .join('');
  const sharedStrings = Array.from(readRelated('sharedStrings').matchAll(matchElements('si')), (match) =>
    readRichText(match[3]),
  );
  const is1904 = /\sdate1904=["'](1|true)/.test(read(workbookPath));
  const formatters = listNumberFormatters(readRelated('styles'), is1904 ? Date.UTC(1904, 0) : Date.UTC(1899, 11, 30));

  return ({ attributes, content }) => {
    if (!content) return '';
    const type = getAttribute(attributes, 't') ?? 'n';
    if (type === 'inlineStr') return readRichText(content) || readText(content, 'v');
    const text = readText(content, 'v');
    if (!text || type === 'e') return '';
    if (type === 'b') return String(text === '1' || text === 'true');
    if (type === 'd') return text.replace(/T00:00:00(\.0+)?Z?$/, '');
    const value = Number(text);
    if (type === 's') {
      if (value in sharedStrings) return sharedStrings[value];
      throw new Error(`Shared string ${text} is missing: the workbook has ${sharedStrings.length}.`);
    }
    if (type !== 'n' || Number.isNaN(value)) return text;
    const formatNumber = formatters[Number(getAttribute(attributes, 's') ?? 0)];
    if (formatNumber) return formatNumber(value);
    return /^-?\d+$/.test(text) ? text : String(Number(value.toPrecision(SIGNIFICANT_DIGITS)));
  };
}
