import { IconBan, IconLibraryPhoto, IconTag } from '@tabler/icons-react';
import type { MouseEvent, ReactNode } from 'react';
import type { DataRecord, ImageSource } from '../../dataset/record.ts';
import { getRecordName } from '../format.ts';
import { Thumbnail } from '../images/Thumbnail.tsx';
import classes from './Gallery.module.css';
import type { GalleryCommands } from './use-gallery-commands.ts';

interface Props {
  id: string;
  files: ImageSource;
  record: DataRecord;
  position: number;
  commands: GalleryCommands;
  isHighlighted: boolean;
  isRelevant?: boolean;
  editedLabel?: string;
  exclusionReason?: string;
  children: ReactNode;
}

/** The grid holds the focus and has a key for each button, so the buttons stay out of the tab order. */
function getButtonProps(label: string, isPressed: boolean, onPress: (event: MouseEvent) => void) {
  return {
    tabIndex: -1,
    'aria-label': label,
    'aria-pressed': isPressed,
    onMouseDown: (event: MouseEvent<HTMLElement>) => {
      event.preventDefault();
      event.currentTarget.closest<HTMLElement>('[role=grid]')?.focus({ preventScroll: true });
    },
    onClick: (event: MouseEvent) => {
      event.stopPropagation();
      onPress(event);
    },
  };
}

export function Tile({ id, files, record, position, commands, isRelevant, editedLabel, ...props }: Props) {
  const isSelected = commands.selection.selected.has(position);
  return (
    <div
      id={id}
      role="gridcell"
      aria-selected={isSelected}
      className={classes.tile}
      data-cursor={position === commands.selection.cursor || undefined}
      data-highlighted={props.isHighlighted || undefined}
      data-relevant={isRelevant}
      data-excluded={props.exclusionReason !== undefined || undefined}
      onClick={(event) => commands.onClick(event, position)}
    >
      <div className={classes.image}>
        <Thumbnail files={files} path={record.images.at(0)} alt={getRecordName(record)} />
        <button
          className={classes.checkbox}
          {...getButtonProps('Select', isSelected, (event) => commands.onClick(event, position, true))}
        />
        {record.images.length > 1 && (
          <span className={classes.imageCount}>
            <IconLibraryPhoto size={11} aria-label="Images:" /> {record.images.length}
          </span>
        )}
        {props.exclusionReason !== undefined && (
          <span className={classes.exclusion} title={props.exclusionReason}>
            <IconBan size={11} aria-label="Excluded:" /> {props.exclusionReason}
          </span>
        )}
        {editedLabel && (
          <span className={classes.editedLabel}>
            <IconTag size={11} aria-label="Your label:" /> {editedLabel}
          </span>
        )}
        {commands.canAnnotate && (
          <div className={classes.relevance}>
            <button
              {...getButtonProps('Right', isRelevant === true, () => commands.toggleAnnotation(position, true))}
            />
            <button
              {...getButtonProps('Wrong', isRelevant === false, () => commands.toggleAnnotation(position, false))}
            />
          </div>
        )}
      </div>
      <div
        className={classes.caption}
        onPointerEnter={({ currentTarget }) => (currentTarget.title = currentTarget.innerText)}
      >
        {props.children}
      </div>
    </div>
  );
}
