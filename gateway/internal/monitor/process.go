package monitor

import (
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// writeProcess uses the names that Prometheus's own Go client does, so that
// existing dashboards work. Nothing here stops the world.
func (m *Monitor) writeProcess(p *page) {
	p.gauge("go_info", "The version of Go.").add(1, "version", runtime.Version())
	for _, metric := range []struct{ source, kind, name, help string }{
		{"/sched/goroutines:goroutines", "gauge", "go_goroutines", "Goroutines."},
		{"/sched/threads/total:threads", "gauge", "go_threads", "Threads."},
		{"/sched/gomaxprocs:threads", "gauge", "go_sched_gomaxprocs_threads", "Threads that can run Go code at once."},
		{"/memory/classes/heap/objects:bytes", "gauge", "go_memstats_heap_alloc_bytes", "Heap in use, garbage included."},
		{"/memory/classes/total:bytes", "gauge", "go_memstats_sys_bytes", "Memory that the runtime has mapped."},
		{"/gc/heap/goal:bytes", "gauge", "go_memstats_next_gc_bytes", "Heap size at which the next collection is due."},
		{"/gc/heap/allocs:bytes", "counter", "go_memstats_alloc_bytes_total", "Bytes ever allocated."},
		{"/gc/cycles/total:gc-cycles", "counter", "go_gc_cycles_total_gc_cycles_total", "Garbage collections."},
	} {
		sample := []metrics.Sample{{Name: metric.source}}
		if metrics.Read(sample); sample[0].Value.Kind() == metrics.KindUint64 {
			p.family(metric.kind, metric.name, metric.help).add(int64(sample[0].Value.Uint64()))
		}
	}

	p.gauge("process_start_time_seconds", "When the server started.").add(m.started.Unix())
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil {
		p.counter("process_cpu_seconds_total", "CPU time, without that of script runners.").
			addFloat(time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds())
	}
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		p.gauge("process_max_fds", "The limit on open files.").addFloat(float64(limit.Cur))
	}
	writeProc(p)
}

// writeProc adds what only Linux tells.
func writeProc(p *page) {
	if files, err := os.ReadDir("/proc/self/fd"); err == nil {
		p.gauge("process_open_fds", "Open files and sockets.").add(int64(len(files)))
	}
	statm, _ := os.ReadFile("/proc/self/statm")
	if fields := strings.Fields(string(statm)); len(fields) > 1 {
		if pages, err := strconv.ParseInt(fields[1], 10, 64); err == nil {
			p.gauge("process_resident_memory_bytes", "Resident memory, without that of script runners.").add(pages * int64(os.Getpagesize()))
		}
	}
}
