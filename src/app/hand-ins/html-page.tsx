import { MantineProvider } from '@mantine/core';
import type { ReactNode } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import styles from './page.css?raw';

/** A self-contained page: no script, and nothing to fetch but its images. React escapes all text. */
export function renderHtmlPage(title: string, body: ReactNode): string {
  const page = (
    <html lang="en-GB">
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <style dangerouslySetInnerHTML={{ __html: styles }} />
      </head>
      <body>
        {/* The heatmap asks it for the colour scheme, and a printed page is light. */}
        <MantineProvider forceColorScheme="light" withCssVariables={false} withGlobalClasses={false}>
          {body}
        </MantineProvider>
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToStaticMarkup(page)}\n`;
}
