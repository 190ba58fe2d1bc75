import { unsupported } from "./internal/errors";

export default {
  performance,
  ...unsupported(
    "perf_hooks",
    "Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver PerformanceObserverEntryList " +
      "PerformanceResourceTiming createHistogram monitorEventLoopDelay",
  ),
};
