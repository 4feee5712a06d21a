// How long the page takes to respond to a click or a key, and how smoothly it scrolls.
import type { Page } from '@playwright/test';
import { type InstrumentedWindow, timeAction } from './tab.ts';

declare const window: InstrumentedWindow;

const IDLE_MS = 600;

/** The seconds to the frame after the last DOM mutation. Images, which load asynchronously, are not waited for. */
export function timeResponse(page: Page, action: () => Promise<unknown>): Promise<number> {
  return timeAction(page, async () => {
    await page.evaluate(() => {
      const changesContent = ({ type, addedNodes }: MutationRecord) =>
        type !== 'childList' || [...addedNodes].some(({ textContent }) => textContent);
      window.mutationTime = 0;
      window.mutationObserver = new MutationObserver((mutations) => {
        if (mutations.some(changesContent))
          requestAnimationFrame(() => setTimeout(() => (window.mutationTime = performance.now())));
      });
      window.mutationObserver.observe(document.querySelector('main')!, {
        subtree: true,
        childList: true,
        characterData: true,
        attributeFilter: ['aria-pressed'],
      });
    });
    await action();
    await page.waitForFunction(
      (idleMs) => window.mutationTime > window.inputTime! && performance.now() - window.mutationTime > idleMs,
      IDLE_MS,
      {
        polling: 200,
      },
    );
    return page.evaluate(() => (window.mutationObserver.disconnect(), window.mutationTime));
  });
}

/** Scrolls the first grid at about two screens a second. */
export function countDroppedFrames(page: Page, frameCount = 240): Promise<string> {
  return page
    .getByRole('grid')
    .first()
    .evaluate(async (grid, frameCount) => {
      const scroller = [grid, ...grid.querySelectorAll('*'), grid.parentElement!].find(
        ({ scrollHeight, clientHeight }) => scrollHeight > clientHeight + 500,
      );
      if (!scroller) return 'too few rows to scroll';
      let [droppedCount, previousTime] = [0, await new Promise<number>(requestAnimationFrame)];
      for (let frame = 0; frame < frameCount; frame++) {
        scroller.scrollTop += 24;
        const now = await new Promise<number>(requestAnimationFrame);
        droppedCount += Math.max(Math.round((now - previousTime) / (1000 / 60)) - 1, 0);
        previousTime = now;
      }
      return `${droppedCount} of ${frameCount} frames dropped`;
    }, frameCount);
}
