import {
  IconChartGridDots,
  IconCompass,
  IconHistory,
  IconFileText,
  IconLibraryPhoto,
  IconTableExport,
  IconTags,
} from '@tabler/icons-react';
import { loadOnDemand } from '../on-demand.tsx';
import type { ScreenId } from '../state/route.ts';

/** Each screen's code is fetched when it is first needed. */
export const SCREENS = {
  data: {
    icon: IconLibraryPhoto,
    Component: loadOnDemand(async () => (await import('../data/DataScreen.tsx')).DataScreen),
  },
  categories: {
    icon: IconChartGridDots,
    Component: loadOnDemand(async () => (await import('../categories/CategoriesScreen.tsx')).CategoriesScreen),
  },
  attributes: {
    icon: IconTags,
    Component: loadOnDemand(async () => (await import('../attributes/AttributesScreen.tsx')).AttributesScreen),
  },
  fill: {
    icon: IconTableExport,
    Component: loadOnDemand(async () => (await import('../fill/FillScreen.tsx')).FillScreen),
  },
  explore: {
    icon: IconCompass,
    Component: loadOnDemand(async () => (await import('../explore/ExploreScreen.tsx')).ExploreScreen),
  },
  runs: {
    icon: IconHistory,
    Component: loadOnDemand(async () => (await import('../runs/RunsScreen.tsx')).RunsScreen),
  },
  'hand-ins': {
    icon: IconFileText,
    Component: loadOnDemand(async () => (await import('../hand-ins/HandInsScreen.tsx')).HandInsScreen),
  },
} satisfies Record<ScreenId, unknown>;
