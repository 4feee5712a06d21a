import { Anchor, Box, Text } from '@mantine/core';
import { IconInfoCircle } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import classes from './layout.module.css';

const INITIAL_COUNT = 2;

/** Things that did not stop the work, but that the user should know. */
export function Notices({ notices }: { notices: readonly ReactNode[] }) {
  const [isExpanded, setIsExpanded] = useState(false);
  if (notices.length === 0) return null;
  const hiddenCount = notices.length - INITIAL_COUNT;
  return (
    <div role="status" className={classes.callout}>
      <IconInfoCircle size={16} aria-hidden />
      <Box flex={1}>
        {notices.slice(0, isExpanded ? undefined : INITIAL_COUNT).map((notice, index) => (
          <Text key={index} component="div" size="sm">
            {notice}
          </Text>
        ))}
        {hiddenCount > 0 && (
          <Anchor component="button" size="sm" underline="always" onClick={() => setIsExpanded(!isExpanded)}>
            {isExpanded ? 'Show fewer' : `Show ${hiddenCount} more`}
          </Anchor>
        )}
      </Box>
    </div>
  );
}
