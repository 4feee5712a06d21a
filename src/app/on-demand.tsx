import { type ComponentType, useEffect, useState } from 'react';

/** Like `lazy`, but draws as soon as the code is there: React holds back what has suspended for 300 ms. */
export function loadOnDemand<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let loaded: ComponentType<Props> | undefined;
  const preload = async () => (loaded ??= await load());

  function OnDemand(props: Props) {
    const [{ Component, error }, setState] = useState<{ Component?: ComponentType<Props>; error?: Error }>({
      Component: loaded,
    });
    useEffect(() => {
      if (Component) return;
      preload().then(
        (component) => setState({ Component: component }),
        (error: Error) => setState({ error }),
      );
    }, [Component]);
    if (error) throw error;
    return Component && <Component {...props} />;
  }
  return Object.assign(OnDemand, { preload, isLoaded: () => loaded !== undefined });
}
