import { NativeSelect, Switch, TagsInput, TextInput } from '@mantine/core';
import { isNumericSchema } from '../../workspace/settings/numbers.ts';
import type { Schema } from '../../workspace/settings/schema.ts';
import { NumberField } from './NumberField.tsx';
import classes from './settings.module.css';

export interface FieldProps<Value = unknown> {
  schema: Schema;
  /** Shown if the schema has no title. */
  name: string;
  value: Value;
  onChange: (value: unknown) => void;
}

const LIST_CLASSES = { label: classes.label, description: classes.help };
const ROW_CLASSES = { ...LIST_CLASSES, root: classes.row, wrapper: classes.control };

/** One setting, with its line of help. */
export function ValueField({ schema, name, value, onChange }: FieldProps) {
  const common = { size: 'xs', label: schema.title ?? name, description: schema.description };
  if (schema.enum) {
    const options = schema.enum;
    return (
      <NativeSelect
        {...common}
        classNames={ROW_CLASSES}
        data={options.map(String)}
        value={String(value)}
        onChange={({ currentTarget }) => onChange(options[currentTarget.selectedIndex])}
      />
    );
  }
  if (schema.type === 'boolean') {
    return (
      <Switch
        {...common}
        size="sm"
        labelPosition="left"
        classNames={{ body: classes.switch, label: classes.label, description: classes.help }}
        checked={Boolean(value)}
        onChange={() => onChange(!value)}
      />
    );
  }
  if (isNumericSchema(schema))
    return (
      <NumberField
        {...common}
        {...{ schema, value, onChange }}
        classNames={schema.items ? LIST_CLASSES : ROW_CLASSES}
      />
    );
  if (schema.type === 'array') {
    const options = schema.items?.enum;
    const parseElement = (typed: string) => options?.find((option) => String(option) === typed) ?? typed;
    return (
      <TagsInput
        {...common}
        classNames={LIST_CLASSES}
        placeholder="Add"
        data={options?.map(String)}
        value={(value as unknown[]).map(String)}
        onChange={(typed) => onChange(typed.map(parseElement))}
      />
    );
  }
  return (
    <TextInput
      {...common}
      classNames={ROW_CLASSES}
      value={String(value)}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}
