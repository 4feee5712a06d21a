import { Component, type ReactNode } from 'react';
import { getErrorMessage } from '../../workspace/tasks.ts';
import { Fatal } from '../components/Fatal.tsx';
import { closeDialogs } from '../state/dialogs.ts';
import classes from './shell.module.css';

/** A screen that fails to load or render must not unmount the top bar, through which the user saves their work. */
export class ScreenBoundary extends Component<{ children: ReactNode }, { reason?: string }> {
  override state: { reason?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { reason: getErrorMessage(error) };
  }

  override componentDidCatch() {
    closeDialogs();
  }

  override render() {
    if (this.state.reason === undefined) return this.props.children;
    return (
      <div className={classes.banner}>
        <Fatal title="This screen could not be shown" onClose={() => this.setState({ reason: undefined })}>
          Open another screen, or reload the page. The cause: {this.state.reason}
        </Fatal>
      </div>
    );
  }
}
