import { Anchor } from '@mantine/core';
import type { ReactNode } from 'react';

/** A number or phrase that opens what is behind it. */
export function TextButton({ onClick, children, label }: { onClick: () => void; children: ReactNode; label?: string }) {
  return (
    <Anchor
      component="button"
      inherit
      underline="always"
      ta="inherit"
      c="var(--accent)"
      aria-label={label}
      onClick={onClick}
      style={{ textDecorationColor: 'color-mix(in srgb, currentColor 40%, transparent)', textUnderlineOffset: 3 }}
    >
      {children}
    </Anchor>
  );
}
