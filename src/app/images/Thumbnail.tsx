import { IconPhotoOff } from '@tabler/icons-react';
import { useState } from 'react';
import type { ImageSource } from '../../dataset/record.ts';
import classes from './Thumbnail.module.css';
import { useImageUrl } from './use-image-url.ts';

interface Props {
  files: ImageSource;
  /** `undefined` for a record without an image. */
  path: string | undefined;
  alt: string;
  /** The longest side that is needed, in pixels. */
  size?: number;
}

/** Fills its box with the whole image, over white as the classifiers see it. */
export function Thumbnail({ files, path, alt, size = 320 }: Props) {
  const { url, error } = useImageUrl(files, path, size);
  const [brokenUrl, setBrokenUrl] = useState<string>();
  if (url && url !== brokenUrl) {
    return (
      <img
        className={classes.image}
        src={url}
        alt={alt}
        decoding="async"
        draggable={false}
        onError={() => setBrokenUrl(url)}
      />
    );
  }
  if (path === undefined) {
    return (
      <span className={classes.blank}>
        <IconPhotoOff size={22} stroke={1.5} aria-hidden />
        No image
      </span>
    );
  }
  const reason = error ?? (url && 'The image is damaged.');
  return (
    <span className={classes.blank} title={reason}>
      {reason && <IconPhotoOff size={22} stroke={1.5} role="img" aria-label={reason} />}
    </span>
  );
}
