import { TextInput, type TextInputProps } from '@mantine/core';
import { isEqual } from 'es-toolkit';
import { useState } from 'react';
import { findNumberError, parseNumber, parseNumberList } from '../../workspace/settings/numbers.ts';
import type { Schema } from '../../workspace/settings/schema.ts';

interface Props extends Omit<TextInputProps, 'value' | 'onChange'> {
  /** Of a number, or of a list of numbers. */
  schema: Schema;
  value: unknown;
  /** Input that is not a number is passed on as a string, so that validation reports it. */
  onChange: (value: unknown) => void;
}

/** Keeps the text as it is typed, since formatting its value would drop the end of "0." or "1e". */
export function NumberField({ schema, value, onChange, ...props }: Props) {
  const parse = schema.items ? parseNumberList : parseNumber;
  const [typed, setTyped] = useState<string>();
  const isTypedCurrent = typed !== undefined && isEqual(parse(typed), value);
  return (
    <TextInput
      autoComplete="off"
      spellCheck={false}
      inputMode={schema.type === 'integer' ? 'numeric' : 'text'}
      error={findNumberError(schema, value) !== undefined}
      value={isTypedCurrent ? typed : [value].flat().join(', ')}
      onChange={({ currentTarget }) => {
        setTyped(currentTarget.value);
        onChange(parse(currentTarget.value));
      }}
      // From here on the field shows how the text was parsed.
      onBlur={() => setTyped(undefined)}
      {...props}
    />
  );
}
