import { useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { IconMoon, IconSun } from '@tabler/icons-react';
import { TitledIconButton } from '../components/TitledIconButton.tsx';

export function ThemeSwitch() {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme('light', { getInitialValueInEffect: false }) === 'dark' ? 'light' : 'dark';
  return (
    <TitledIconButton
      size="lg"
      label={`Switch to the ${other} theme`}
      icon={other === 'dark' ? IconMoon : IconSun}
      onClick={() => setColorScheme(other)}
    />
  );
}
