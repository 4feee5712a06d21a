import { Box, VisuallyHidden } from '@mantine/core';
import type { Dataset } from '../../dataset/dataset.ts';
import { findRecordIndex } from '../../dataset/record.ts';
import type { ColumnSelection, TableMapping } from '../../dataset/tables/table.ts';
import { range } from '../../math/arrays.ts';
import { PagedTable } from '../components/PagedTable.tsx';
import { Thumbnail } from '../images/Thumbnail.tsx';
import classes from './data.module.css';

const MAX_ROW_COUNT = 6;

interface Props {
  dataset: Dataset;
  mapping: TableMapping;
  columns: ColumnSelection;
}

/** The first rows, each beside the first image of its record. */
export function TablePreview({ dataset: { tables, records, files }, mapping, columns }: Props) {
  const table = tables[mapping.table];
  const listedRoles = { text: columns.text, image: columns.otherImages, label: columns.label ? [] : columns.oneHot };
  const getRole = (name: string) =>
    (['image', 'key', 'parent', 'label', 'split'] as const).find((role) => columns[role] === name) ??
    Object.entries(listedRoles).find(([, names]) => names?.includes(name))?.[0];
  const headings = table.columns.map((name) => (
    <>
      <span className={classes.role}>{getRole(name) && <mark>{getRole(name)}</mark>}</span>{' '}
      <span className={classes.cell}>{name}</span>
    </>
  ));
  const getCells = (row: number) => {
    const recordId = mapping.rowRecordIds.get(mapping.table)?.[row];
    const path = recordId && records[findRecordIndex(records, recordId)]?.images.at(0);
    return [
      <Box w={40} h={40} bg="var(--sunken)" bdrs={6} style={{ overflow: 'hidden' }}>
        {path && <Thumbnail files={files} path={path} alt={path} />}
      </Box>,
      ...table.columns.map((name, column) => (
        <span className={classes.cell} data-unused={getRole(name) ? undefined : true}>
          {table.rows[row][column]}
        </span>
      )),
    ];
  };
  // A wrong encoding shows only in letters outside ASCII, which the first rows may lack.
  const isUnicode = table.encoding?.startsWith('utf') ?? true;
  const nonAsciiIndex = isUnicode ? -1 : table.rows.findIndex((row) => /\P{ASCII}/u.test(row.join('')));
  const rowIndices = range(Math.min(MAX_ROW_COUNT, table.rows.length)).concat(
    nonAsciiIndex >= MAX_ROW_COUNT ? nonAsciiIndex : [],
  );
  return (
    <PagedTable
      label="The first rows"
      columns={[<VisuallyHidden>Its image</VisuallyHidden>, ...headings]}
      rows={rowIndices}
      getCells={getCells}
      textColumns={Infinity}
    />
  );
}
