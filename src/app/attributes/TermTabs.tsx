import { Tabs } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  label: string;
  names: readonly string[];
  current: string;
  onChange: (name: string) => void;
  /** A small count after a tab's name. */
  renderBadge?: (name: string) => ReactNode;
  children: ReactNode;
}

const FILL_PARENT = { display: 'flex', flex: 1, flexDirection: 'column', gap: 12, minHeight: 0 } as const;

/** Tabs are identified by index, since a term may hold anything and an element's id may not. */
export function TermTabs({ label, names, current, onChange, renderBadge, children }: Props) {
  const value = `${names.indexOf(current)}`;
  return (
    <Tabs value={value} onChange={(index) => onChange(names[Number(index)])} style={FILL_PARENT}>
      <Tabs.List aria-label={label}>
        {names.map((name, index) => (
          <Tabs.Tab
            key={index}
            value={`${index}`}
            fw={name === current ? 650 : 450}
            py={8}
            px="sm"
            rightSection={renderBadge?.(name)}
            aria-controls={name === current ? 'term-panel' : undefined}
          >
            {name}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <div id="term-panel" role="tabpanel" aria-label={current} style={FILL_PARENT}>
        {children}
      </div>
    </Tabs>
  );
}
