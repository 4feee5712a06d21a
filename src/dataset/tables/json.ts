// JSON as a table. The parser keeps each value's offset, so long numbers keep their digits and an export can insert fields.
import { parseTree, type Node, type ParseError } from 'jsonc-parser';
import { range } from '../../math/arrays.ts';
import { LIMITS } from '../limits.ts';

interface JsonTable {
  /** Absent where the rows are arrays, of which the first may be a header. */
  readonly names?: string[];
  readonly records: string[][];
  /** Each record's syntax tree, which an export edits. Absent where records are not objects or arrays. */
  readonly rows?: readonly JsonRow[];
  /** By index, the class names that are listed beside the records. */
  readonly classNames?: Map<string, string>;
}

type Fields = Map<string, string>;
/** A value, and the text and offset that its node offsets refer to. */
interface JsonRow {
  readonly node: Node;
  readonly text: string;
  readonly offset: number;
}

const getChildren = (node: Node) => node.children ?? [];
const getEntries = (node: Node) =>
  getChildren(node).map(({ children = [] }) => [String(children[0].value), children[1]] as const);
const isNested = (node: Node) => node.type === 'object' || node.type === 'array';

export function parseJsonLines(text: string): JsonTable {
  const lines = [...text.matchAll(/[^\r\n]+/g)].filter(([line]) => !/^\s*(\/\/|$)/.test(line));
  return convertRows(
    lines.map(({ 0: line, index }) => ({ node: parseNode(line, text, index), text: line, offset: index })),
  );
}

/** A list of records, alone or inside an object; records or values keyed by image; or columns, as pandas writes. */
export function parseJson(text: string): JsonTable {
  const root = parseNode(text, text, 0);
  const entries = root.type === 'object' ? getEntries(root) : [];
  const areEqualColumns =
    areColumns(entries) && new Set(entries.map(([, node]) => getChildren(node).length)).size === 1;
  const listEntry = areEqualColumns
    ? undefined
    : entries.find(([name, node]) => CLASS_LIST_KEY.test(name) && readClassNames(node, text));
  const classNames = readClassNames(listEntry?.[1] ?? root, text);
  const otherEntries = entries.filter((entry) => entry !== listEntry && isNested(entry[1]));
  if (
    classNames &&
    (listEntry ? otherEntries.length === 0 : root.type === 'array' && !getChildren(root).some(isNested))
  )
    return { names: ['index', 'class'], records: [...classNames] };
  if (!listEntry) return convertNode(root, text);

  // The records are what is left, as in `{ "classes": [...], "labels": { "a.jpg": 0 } }`.
  const children = getChildren(root).filter(({ children: [, value] = [] }) => value !== listEntry[1]);
  return { ...convertNode(otherEntries.length === 1 ? otherEntries[0][1] : { ...root, children }, text), classNames };
}

/** The fields of a file that holds one record. */
export function parseJsonRecord(text: string): Fields {
  return collectFields(parseNode(text, text, 0), text);
}

const CLASS_LIST_KEY = /^(classes|categories|labels|((class|label|category)_?)?names|id2label|label_?map)$/i;

/** Reads `["cat"]`, `{ "0": "cat" }` or `[{ "id": 0, "name": "cat" }]`. */
function readClassNames(node: Node, text: string): Map<string, string> | undefined {
  if (getChildren(node).length > LIMITS.classes) return undefined;
  const pairs =
    node.type === 'object' ? getEntries(node) : getChildren(node).map((child, index) => [`${index}`, child] as const);
  const names = pairs.map(([index, child]) => {
    const fields = collectFields(child, text);
    return [fields.get('id') ?? index, fields.get(child.type === 'string' ? '' : 'name') ?? ''] as const;
  });
  const hasImages = /\.(jpe?g|png|webp|gif|avif|bmp|tiff?|heic)"/i.test(
    text.slice(node.offset, node.offset + node.length),
  );
  const isList = names.length > 0 && !hasImages && names.every(([index, name]) => /^\d+$/.test(index) && name);
  return isList && new Set(names.map(([, name]) => name)).size === names.length ? new Map(names) : undefined;
}

const getKeys = (node: Node) =>
  node.type === 'array' ? range(getChildren(node).length) : getEntries(node).map(([key]) => key);
const areColumns = (entries: ReturnType<typeof getEntries>) =>
  entries.length > 1 &&
  entries.every(([name, node]) => !/\.\w+$/.test(name) && isNested(node) && /^[\d,]+$/.test(getKeys(node).join()));

function convertNode(root: Node, text: string): JsonTable {
  const toRow = (node: Node) => ({ node, text, offset: 0 });
  const entries = root.type === 'object' ? getEntries(root) : [];
  const [images, annotations] = ['images', 'annotations'].map(
    (key) => entries.find(([name, node]) => name === key && node.type === 'array')?.[1],
  );
  if (images && annotations) return joinAnnotations(getChildren(images).map(toRow), getChildren(annotations));
  const list = findLongestList(root);
  if (list) return convertRows(getChildren(list).map(toRow));
  if (root.type !== 'object') return { records: [] };

  if (areColumns(entries)) {
    const columns = entries.map(([, node]) => {
      const values = node.type === 'array' ? getChildren(node) : getEntries(node).map(([, value]) => value);
      return new Map(getKeys(node).map((key, row) => [String(key), toCell(values[row], text)]));
    });
    const records = [...columns[0].keys()].map((key) => columns.map((column) => column.get(key) ?? ''));
    return { names: entries.map(([name]) => name), records };
  }
  const fields = entries.map(([key, node]) =>
    collectFields(node, text, node.type === 'object' ? '' : 'value', new Map([['key', key]])),
  );
  const areObjects = entries.every(([, node]) => node.type === 'object');
  return {
    ...convertFields(fields),
    rows: areObjects ? entries.map(([, node]) => toRow(node)) : undefined,
  };
}

function parseNode(source: string, fileText: string, offset: number): Node {
  const errors: ParseError[] = [];
  // Python writes NaN for a missing value. A dash, which means the same here, keeps every offset.
  const validSource = source.replace(
    /("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity/g,
    (word, quoted?: string) => quoted ?? `"${'-'.padEnd(word.length - 2)}"`,
  );
  const root = parseTree(validSource, errors, { allowTrailingComma: true });
  if (root && errors.length === 0) return root;
  const line = fileText.slice(0, offset + (errors[0]?.offset ?? 0)).split('\n').length;
  throw new Error(`Line ${line} is not valid JSON. Mend it, or export the file again.`);
}

function findLongestList(node: Node): Node | undefined {
  if (node.type === 'array') return getChildren(node).some(isNested) ? node : undefined;
  const entries = node.type === 'object' ? getEntries(node) : [];
  const lists = entries.flatMap(([, value]) => findLongestList(value) ?? []);
  const [longest] = lists.sort((a, b) => getChildren(b).length - getChildren(a).length);
  // Where many keys each hold a list, the keys are the records.
  return lists.length <= 4 ? longest : undefined;
}

/** COCO's layout: each image's row gets the classes and captions of the annotations that have its id. */
function joinAnnotations(images: JsonRow[], annotations: Node[]): JsonTable {
  const getField = (node: Node, name: string) => {
    const value = node.type === 'object' && getEntries(node).find(([key]) => key === name)?.[1];
    return value ? toCell(value, images[0].text) : '';
  };
  const annotationsByImage = Map.groupBy(images.length > 0 ? annotations : [], (node) => getField(node, 'image_id'));
  const rows = images.map(({ node, text }) => {
    const fields = collectFields(node, text);
    for (const [name, separator] of [
      ['category_id', ', '],
      ['caption', ' '],
    ]) {
      const values = annotationsByImage
        .get(fields.get('id') ?? '')
        ?.map((annotation) => getField(annotation, name))
        .filter(Boolean);
      if (values?.length) fields.set(name, [...new Set(values)].join(separator));
    }
    return fields;
  });
  return { rows: images, ...convertFields(rows) };
}

function convertRows(rows: JsonRow[]): JsonTable {
  if (rows.every(({ node }) => node.type === 'array')) {
    return { rows, records: rows.map(({ node, text }) => getChildren(node).map((value) => toCell(value, text))) };
  }
  return {
    rows,
    ...convertFields(
      rows.map(({ node, text }) => (node.type === 'object' ? collectFields(node, text) : new Map<string, string>())),
    ),
  };
}

/** More than any table has. Records whose keys all differ would otherwise fill memory. */
const MAX_FIELDS = 500;

function convertFields(rows: Fields[]): JsonTable {
  const names = [...new Set(rows.flatMap((fields) => [...fields.keys()]))].slice(0, MAX_FIELDS);
  return { names, records: rows.map((fields) => names.map((name) => fields.get(name) ?? '')) };
}

/** Nested objects give dotted names. A list of objects gives, under each name, the distinct values of its elements. */
function collectFields(node: Node, text: string, name = '', fields: Fields = new Map()): Fields {
  if (node.type === 'array' && getChildren(node).some(({ type }) => type === 'object')) {
    const elementFields = getChildren(node).flatMap((element) => [...collectFields(element, text, name)]);
    for (const [key, pairs] of Map.groupBy(elementFields, ([elementKey]) => elementKey))
      fields.set(key, [...new Set(pairs.map(([, value]) => value))].filter(Boolean).join(', '));
    return fields;
  }
  if (node.type !== 'object') return fields.set(name, toCell(node, text));
  for (const [key, value] of getEntries(node)) collectFields(value, text, name ? `${name}.${key}` : key, fields);
  return fields;
}

function toCell(node: Node, text: string): string {
  if (node.type === 'string') return String(node.value);
  if (node.type === 'array')
    return getChildren(node)
      .map((value) => toCell(value, text))
      .filter(Boolean)
      .join(', ');
  return node.type === 'null' ? '' : text.slice(node.offset, node.offset + node.length);
}
