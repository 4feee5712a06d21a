import { Tooltip } from '@mantine/core';
import { type IconButtonProps, TitledIconButton } from './TitledIconButton.tsx';

export function IconButton(props: IconButtonProps) {
  return (
    <Tooltip label={props.label}>
      <TitledIconButton title={undefined} {...props} />
    </Tooltip>
  );
}
