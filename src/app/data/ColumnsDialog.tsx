import { Button, Chip, Group, Input, NativeSelect, SimpleGrid, Stack, Text } from '@mantine/core';
import { useEffect, useState } from 'react';
import type { Dataset } from '../../dataset/dataset.ts';
import type { ColumnSelection, TableMapping, TableSelection } from '../../dataset/tables/table.ts';
import { getTableName, hasFileNames } from '../../workspace/importing.ts';
import { Dialog } from '../components/Dialog.tsx';
import { formatCount, formatInteger } from '../format.ts';
import { dispatch, useWorkspace, workspace } from '../store.ts';
import { TablePreview } from './TablePreview.tsx';

interface Props {
  dataset: Dataset;
  mapping: TableMapping;
  onClose: () => void;
}

type SingleRole = 'image' | 'key' | 'label' | 'split';

/** The code pages that spreadsheets write, under the names that the detector gives them. */
const ENCODINGS = Object.entries({
  'utf-8': 'Unicode',
  'utf-16le': 'Unicode',
  'windows-1252': 'Western',
  macroman: 'Western, Mac',
  cp850: 'Western, DOS',
  'windows-1250': 'Central European',
  'windows-1257': 'Baltic',
  'windows-1251': 'Cyrillic',
  'koi8-r': 'Cyrillic',
  'windows-1253': 'Greek',
  'windows-1254': 'Turkish',
  'windows-1255': 'Hebrew',
  'windows-1256': 'Arabic',
  'windows-1258': 'Vietnamese',
  cp874: 'Thai',
  cp932: 'Japanese, Shift JIS',
  'euc-jp': 'Japanese',
  gb18030: 'Chinese, simplified',
  big5: 'Chinese, traditional',
  cp949: 'Korean',
}).map(([value, script]) => ({ value, label: `${script} (${value})` }));
/** No column's name is white space. */
const ONE_HOT_OPTION = { value: ' ', label: 'The yes-or-no columns' };

/** Each change takes effect at once. */
export function ColumnsDialog({ dataset, mapping, onClose }: Props) {
  const error = useWorkspace((state) => state.importError);
  const [pending, setPending] = useState<TableSelection>();
  // Each change uses up a worker.
  useEffect(() => workspace.warmUp(), [mapping]);
  const { question } = dataset;
  const table = dataset.tables[mapping.table];
  const columns = pending?.columns ?? mapping.columns;
  const encoding = pending?.encoding ?? table.encoding;
  const siblings = [...mapping.rowRecordIds.keys()].map((index) => dataset.tables[index]);
  const names = [...new Set([table, ...siblings].flatMap((sibling) => sibling.columns))];
  const imageNames = names.filter(
    (name) => name !== columns.image && (columns.otherImages?.includes(name) || hasFileNames(table, name)),
  );

  function applySelection(selection: TableSelection) {
    setPending(selection);
    const clearPending = () => setPending((latest) => (latest === selection ? undefined : latest));
    dispatch(workspace.selectColumns(selection).finally(clearPending));
  }
  const changeColumns = (changes: Partial<ColumnSelection>) =>
    applySelection({ table: mapping.table, columns: { ...columns, ...changes } });
  const assignRole = (role: SingleRole, name: string) =>
    changeColumns({
      [role]: name.trim() || undefined,
      // A label that is also in the text would leak into the features.
      text: columns.text.filter((other) => other !== name),
      otherImages: columns.otherImages?.filter((other) => other !== name),
      ...(role === 'label' && !name && { oneHot: undefined }),
    });
  const renderSelect = (role: SingleRole, label: string, emptyLabel: string) => {
    const derived = role === 'label' && columns.oneHot ? [ONE_HOT_OPTION] : [];
    return (
      <NativeSelect
        label={label}
        data={[{ value: '', label: emptyLabel }, ...derived, ...new Set(names.concat(columns[role] ?? []))]}
        value={columns[role] ?? derived.at(0)?.value ?? ''}
        onChange={(event) => assignRole(role, event.currentTarget.value)}
      />
    );
  };
  const renderChips = (role: 'text' | 'otherImages', label: string, offeredNames: readonly string[]) => (
    <Input.Wrapper label={label} labelElement="div">
      <Chip.Group
        multiple
        value={[...(columns[role] ?? [])]}
        onChange={(selected) => changeColumns({ [role]: names.filter((name) => selected.includes(name)) })}
      >
        <Group gap={6} mt={4} role="group" aria-label={label}>
          {offeredNames.map((name) => (
            <Chip key={name} value={name} size="xs" disabled={name === columns.label}>
              {name}
            </Chip>
          ))}
        </Group>
      </Chip.Group>
    </Input.Wrapper>
  );
  const matchedCount = dataset.images.length - mapping.imagesWithoutRow.length;
  const outcome = mapping.columns.image
    ? `${formatInteger(matchedCount)} of ${formatCount(dataset.images.length, 'image')} found a row. ${formatCount(mapping.rowsWithoutImage.length, 'row has', 'rows have')} no image.`
    : 'Without an image column, the table is not used.';

  return (
    <Dialog title={`Columns of ${getTableName(table)}`} size={980} onClose={onClose}>
      <Stack gap="md">
        {dataset.tables.length > 1 && (
          <NativeSelect
            label="Table"
            data={dataset.tables.map((other, index) => ({ value: String(index), label: getTableName(other) }))}
            value={String(pending?.table ?? mapping.table)}
            onChange={(event) => applySelection({ table: Number(event.currentTarget.value) })}
          />
        )}
        <SimpleGrid cols={{ base: 2, sm: 4 }}>
          {renderSelect('image', 'Image column', question && !columns.image ? 'Choose one' : 'Do not use this table')}
          {renderSelect('key', 'Key column', 'None')}
          {renderSelect('label', 'Label column', question && columns.image ? 'Choose one' : 'None')}
          {renderSelect('split', 'Split column', 'None')}
        </SimpleGrid>
        <Text size="xs" c="dimmed" mt={-8}>
          A key, such as a SKU or a handle, names each product. Rows with the same key stay on one side of the split.
        </Text>
        {columns.image &&
          imageNames.length > 0 &&
          renderChips('otherImages', 'More images of the same product', imageNames)}
        {renderChips('text', 'Text columns', names)}
        {encoding && (
          <NativeSelect
            label="Encoding"
            description="Choose another if the letters below look wrong."
            maw={320}
            data={ENCODINGS.some(({ value }) => value === encoding) ? ENCODINGS : [encoding, ...ENCODINGS]}
            value={encoding}
            onChange={({ currentTarget: { value } }) =>
              applySelection({ table: mapping.table, columns: mapping.chosen ? columns : undefined, encoding: value })
            }
          />
        )}
        <TablePreview {...{ dataset, mapping, columns }} />
        <Group gap="xs" wrap="nowrap">
          <Text size="sm" c={error ? 'var(--wrong)' : 'dimmed'} flex={1} role="status">
            {error ?? question ?? outcome}
          </Text>
          {question && (
            <Button variant="default" flex="none" onClick={() => changeColumns({})}>
              {columns.image ? 'Use no label' : 'Do not use the table'}
            </Button>
          )}
          <Button flex="none" onClick={onClose}>
            Done
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
