import { Text, Title } from '@mantine/core';
import classes from './start.module.css';

const LAYOUTS = [
  {
    title: 'A folder for each class',
    files: ['clutch/001.jpg', 'hobo/002.jpg'],
    help: 'Put train/ and test/ above them to set your own split.',
  },
  {
    title: 'Images and a table',
    files: ['photos/001.jpg', 'products.xlsx'],
    help: 'Excel, CSV or JSON. The columns are found for you.',
  },
  {
    title: 'Text beside each image',
    files: ['001.jpg', '001.txt'],
    help: 'Course files named img_… and descr_… pair up too.',
  },
];

export function Layouts() {
  return (
    <section className={classes.layouts} aria-label="Folders that need no preparing">
      {LAYOUTS.map(({ title, files, help }) => (
        <div key={title}>
          <Title order={2} fz="sm">
            {title}
          </Title>
          <pre>{files.join('\n')}</pre>
          <Text size="xs" c="dimmed">
            {help}
          </Text>
        </div>
      ))}
    </section>
  );
}
