import { Button, type ButtonProps } from '@mantine/core';
import { useEffectEvent, useLayoutEffect, useRef } from 'react';
import classes from './FilePicker.module.css';

interface Props extends ButtonProps {
  /** The input's accessible name, and the button's text unless it has children. */
  label: string;
  title?: string;
  directory?: boolean;
  multiple?: boolean;
  accept?: string;
  onFiles: (files: File[]) => void;
}

/** Inputs whose dialog is open. A browser may collect an unreferenced one, and its event with it. */
const openInputs = new Set<HTMLInputElement>();

/** A real file input that looks like a button, so that keyboards, screen readers and scripts all reach it. */
export function FilePicker({ label, directory, multiple, accept, onFiles, children = label, ...button }: Props) {
  const inputRef = useRef<HTMLInputElement>(null);
  const reportFiles = useEffectEvent(onFiles);
  // The screen may change while the dialog is open, and React hears no event of an unmounted element.
  useLayoutEffect(() => {
    const input = inputRef.current!;
    input.onclick = () => void openInputs.add(input);
    input.oncancel = () => void openInputs.delete(input);
    input.onchange = () => {
      openInputs.delete(input);
      const files = Array.from(input.files ?? []);
      // Otherwise choosing the same files again would fire no event.
      input.value = '';
      if (files.length > 0) reportFiles(files);
    };
  }, []);
  return (
    <Button component="label" className={classes.picker} {...button}>
      <span aria-hidden>{children}</span>
      <input
        ref={inputRef}
        type="file"
        aria-label={label}
        accept={accept}
        multiple={multiple}
        disabled={button.disabled}
        {...(directory && { webkitdirectory: '' })}
      />
    </Button>
  );
}
