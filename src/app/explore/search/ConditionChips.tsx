import { Group, Text } from '@mantine/core';
import type { Condition, LearnedNames } from '../../../pipeline/explore/query.ts';
import { toggleCondition } from '../../../workspace/explore/search.ts';
import classes from '../explore.module.css';

interface Props {
  learned: LearnedNames;
  conditions: readonly Condition[];
  onChange: (conditions: readonly Condition[]) => void;
}

const MAX_SUGGESTIONS = 16;
const TITLES = { attribute: 'Attribute', class: 'Class', meaning: 'Meaning', text: 'Text' } as const;

/** Shows how the query was parsed, and offers the learned names. Clicks cycle through required, negated and absent. */
export function ConditionChips({ learned, conditions, onChange }: Props) {
  function renderChip(kind: Condition['kind'], name: string) {
    const current = conditions.find((condition) => condition.kind === kind && condition.name === name);
    return (
      <button
        key={name}
        className={classes.chip}
        aria-pressed={current !== undefined}
        data-negated={current?.negated || undefined}
        title={current ? (current.negated ? 'Take out of the search' : 'Rule out instead') : 'Add to the search'}
        onClick={() => onChange(toggleCondition(conditions, kind, name))}
      >
        {current?.negated ? `not ${name}` : name}
      </button>
    );
  }
  const suggestions = { attribute: learned.attributes, class: learned.classes, meaning: [], text: [] };
  const rows = (['attribute', 'class', 'meaning', 'text'] as const).flatMap((kind) => {
    const used = conditions.filter((condition) => condition.kind === kind).map(({ name }) => name);
    const names = [...new Set([...suggestions[kind].slice(0, MAX_SUGGESTIONS), ...used])];
    return names.length === 0 ? [] : { kind, names };
  });
  if (rows.length === 0) return null;
  return (
    <Group gap="6px 20px">
      {rows.map(({ kind, names }) => (
        <Group key={kind} gap={5} role="group" aria-label={TITLES[kind]}>
          <Text size="xs" c="dimmed" fw={600} mr={2}>
            {TITLES[kind]}
          </Text>
          {names.map((name) => renderChip(kind, name))}
        </Group>
      ))}
    </Group>
  );
}
