import { Component, type ReactNode } from "react";
import { Failure } from "../ui/Loaded";

interface State {
  error?: Error;
}

/** Offers a reload in place of a blank screen, as when an upgrade has replaced the files that this tab would load. */
export class CrashBoundary extends Component<{ children: ReactNode }, State> {
  override state: State = {};

  static getDerivedStateFromError(error: Error): State {
    return { error };
  }

  override render() {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => location.reload()} /> : this.props.children;
  }
}
