// The parts of a workbook's ZIP container, and the relationships between them (ECMA-376, part 2).
import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader } from '@zip.js/zip.js/lib/zip-core-native.js';
import { sumBy } from 'es-toolkit';
import { decodeText } from '../decode-text.ts';
import { LimitError, LIMITS } from '../limits.ts';
import { getDirectory, getFileName } from '../paths.ts';
import { getAttribute, matchElements } from './sheet-xml.ts';

export type Parts = Awaited<ReturnType<typeof openParts>>;

const isXml = (path: string) => /\.(xml|rels)$/i.test(path);
const getRelationshipsPath = (path: string) => `${getDirectory(path)}_rels/${getFileName(path)}.rels`;

/** With `isXmlOnly`, embedded images and other binary parts are not unpacked. */
export async function openParts(bytes: Uint8Array, { isXmlOnly = false } = {}) {
  const reader = new ZipReader(new Uint8ArrayReader(bytes), { useWebWorkers: false, filenameValidation: 'tolerant' });
  const files = (await reader.getEntries()).filter((entry) => !entry.directory);
  const xmlFiles = files.filter(({ filename }) => isXml(filename));
  if (sumBy(xmlFiles, ({ uncompressedSize }) => uncompressedSize) > LIMITS.workbookXmlBytes) {
    throw new LimitError(
      `The workbook unpacks to over the limit of ${LIMITS.workbookXmlBytes / 1e6} MB. Save the sheet as .csv.`,
    );
  }
  const entries = new Map<string, Uint8Array | string>();
  for (const entry of isXmlOnly ? xmlFiles : files)
    entries.set(entry.filename, await entry.getData(new Uint8ArrayWriter(), { checkCrc32: true }));

  function read(path: string): string {
    const part = entries.get(path);
    if (part === undefined) throw new Error(`The workbook has no part ${path}. Save it again as .xlsx.`);
    return typeof part === 'string' ? part : decodeText(part, part[0] >= 0xfe ? undefined : 'utf-8');
  }

  /** The parts that the one at `path` refers to by a relationship of `type`. */
  function listRelated(path: string, type: string): { id?: string; path: string }[] {
    const xml = entries.has(getRelationshipsPath(path)) ? read(getRelationshipsPath(path)) : '';
    return [...xml.matchAll(matchElements('Relationship'))]
      .filter(([, , attributes]) => getAttribute(attributes, 'Type')?.endsWith(`/${type}`))
      .map(([, , attributes]) => {
        const { pathname } = new URL(getAttribute(attributes, 'Target') ?? '', `file:///${path}`);
        return { id: getAttribute(attributes, 'Id'), path: decodeURI(pathname.slice(1)) };
      });
  }

  return {
    entries,
    workbookPath: listRelated('', 'officeDocument').at(0)?.path ?? 'xl/workbook.xml',
    read,
    listRelated,
    getRelationshipsPath,
    update: (path: string, rewrite: (xml: string) => string) => entries.set(path, rewrite(read(path))),
  };
}

/** In the order of their tabs. A chart sheet has no `path`. */
export function listSheets({ workbookPath, read, listRelated }: Parts) {
  const paths = new Map(listRelated(workbookPath, 'worksheet').map(({ id, path }) => [id, path]));
  return Array.from(read(workbookPath).matchAll(matchElements('sheet')), ([, , attributes]) => ({
    name: getAttribute(attributes, 'name') ?? '',
    path: paths.get(getAttribute(attributes, String.raw`\w+:id`)),
    isVisible: (getAttribute(attributes, 'state') ?? 'visible') === 'visible',
  }));
}
