import { Drawer, Modal, type ModalProps } from '@mantine/core';
import { useEffect, useState } from 'react';

interface Props extends Pick<
  ModalProps,
  'title' | 'size' | 'children' | 'onClose' | 'onKeyDown' | 'closeOnEscape' | 'trapFocus'
> {
  /** Slides in from the side, so that the screen stays in view. */
  drawer?: boolean;
}

/** Open for as long as it is mounted. */
export function Dialog({ drawer, title, children, ...props }: Props) {
  // Mantine gives the focus back only to a dialog that stays mounted.
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus({ preventScroll: true }), [opener]);
  const Kind = drawer ? Drawer : Modal;
  return (
    <Kind.Root
      opened
      returnFocus={false}
      transitionProps={{ duration: 0 }}
      {...(drawer ? { position: 'right' } : { centered: true, radius: 'lg' })}
      {...props}
    >
      <Kind.Overlay backgroundOpacity={drawer ? 0.2 : 0.5} />
      <Kind.Content>
        <Kind.Header role="none">
          <Kind.Title fw={650} style={{ overflowWrap: 'anywhere' }}>
            {title}
          </Kind.Title>
          <Kind.CloseButton aria-label="Close" />
        </Kind.Header>
        <Kind.Body>{children}</Kind.Body>
      </Kind.Content>
    </Kind.Root>
  );
}
