import { createTheme, type CSSVariablesResolver } from '@mantine/core';

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  headings: { fontWeight: '650' },
  primaryColor: 'pine',
  primaryShade: { light: 8, dark: 7 },
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  black: '#1d2321',
  // prettier-ignore
  colors: {
    pine: ['#e8f6f3', '#d0ece7', '#a5dcd3', '#78cbbe', '#5cc4b4', '#2fa596', '#188f81', '#0d7d71', '#0a6e64', '#075750'],
    gray: ['#f7f6f2', '#f0eee8', '#e6e3db', '#dbd8cf', '#c6c3b9', '#a5a399', '#6b6d66', '#4b504c', '#333936', '#1d2321'],
    dark: ['#e6e9e6', '#c3c9c5', '#a2aba6', '#7d8681', '#3a423f', '#2e3533', '#252b29', '#1b201f', '#141817', '#0e1110'],
  },
  components: {
    Tooltip: {
      defaultProps: { openDelay: 300, multiline: true, maw: 300, events: { hover: true, focus: true, touch: false } },
    },
    // Outside a portal, a menu stays within its page's landmarks.
    Menu: {
      defaultProps: {
        withinPortal: false,
        floatingStrategy: 'fixed',
        shadow: 'md',
        withInitialFocusPlaceholder: false,
      },
    },
  },
});

/** Mantine's own soft text falls short of 4.5:1. */
const SOFT_TEXT = { '--mantine-color-dimmed': 'var(--ink-soft)', '--mantine-color-placeholder': 'var(--ink-soft)' };
const OVERRIDES = { ...SOFT_TEXT, '--mantine-color-error': 'var(--wrong)' };

export const cssVariables: CSSVariablesResolver = () => ({ variables: {}, light: OVERRIDES, dark: OVERRIDES });
