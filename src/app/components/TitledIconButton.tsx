import { ActionIcon, type ActionIconProps, type ElementProps } from '@mantine/core';
import type { Icon } from '@tabler/icons-react';

export interface IconButtonProps extends ActionIconProps, ElementProps<'button', keyof ActionIconProps> {
  label: string;
  icon: Icon;
}

/** With the browser's own tooltip, for the start screen: Mantine's would add 50 kB to the first chunk. */
export function TitledIconButton({ label, icon: Symbol, ...button }: IconButtonProps) {
  return (
    <ActionIcon variant="subtle" color="gray" aria-label={label} title={label} {...button}>
      <Symbol size={18} stroke={1.7} aria-hidden />
    </ActionIcon>
  );
}
