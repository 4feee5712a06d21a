import { Box, Group, Table, Text } from '@mantine/core';
import { IconChevronLeft, IconChevronRight } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { formatInteger } from '../format.ts';
import { IconButton } from './IconButton.tsx';

interface Props<Row> {
  label: string;
  columns: readonly ReactNode[];
  rows: readonly Row[];
  getCells: (row: Row) => readonly ReactNode[];
  /** The number of leading columns that hold text, not numbers. */
  textColumns?: number;
  current?: Row;
}

const PAGE_SIZE = 20;

export function PagedTable<Row>({ label, columns, rows, getCells, textColumns = 1, current }: Props<Row>) {
  const [requestedStart, setStart] = useState(0);
  const start = requestedStart < rows.length ? requestedStart : 0;
  const getAlignment = (column: number) => (column < textColumns ? 'left' : 'right');
  return (
    <div>
      <Box role="group" aria-label={label} tabIndex={0} style={{ overflowX: 'auto' }}>
        <Table fz="xs" verticalSpacing={5} horizontalSpacing={8} borderColor="var(--line)">
          <Table.Thead>
            <Table.Tr>
              {columns.map((name, column) => (
                <Table.Th key={column} scope="col" ta={getAlignment(column)} c="dimmed" fw={600}>
                  {name}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {rows.slice(start, start + PAGE_SIZE).map((row, index) => (
              <Table.Tr key={start + index} bg={row === current ? 'var(--accent-wash)' : undefined}>
                {getCells(row).map((cell, column) => (
                  <Table.Td key={column} ta={getAlignment(column)}>
                    {cell}
                  </Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Box>
      {rows.length > PAGE_SIZE && (
        <Group gap={4} justify="flex-end" mt={4}>
          <Text size="xs" c="dimmed">
            {formatInteger(start + 1)} to {formatInteger(Math.min(rows.length, start + PAGE_SIZE))} of{' '}
            {formatInteger(rows.length)}
          </Text>
          <IconButton
            label="Previous rows"
            icon={IconChevronLeft}
            disabled={start === 0}
            onClick={() => setStart(start - PAGE_SIZE)}
          />
          <IconButton
            label="Next rows"
            icon={IconChevronRight}
            disabled={start + PAGE_SIZE >= rows.length}
            onClick={() => setStart(start + PAGE_SIZE)}
          />
        </Group>
      )}
    </div>
  );
}
