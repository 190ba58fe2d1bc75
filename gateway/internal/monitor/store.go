package monitor

import (
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func (m *Monitor) writeHealth(ctx context.Context, p *page) error {
	h, err := m.Blobs.Health(ctx)
	if err != nil {
		return err
	}
	p.gauge("ledge_drives_can_lose", "Further drives that can go with nothing lost; below zero if data is unreadable.").add(int64(h.CanLose))
	p.gauge("ledge_degraded_segments", "Segments that are short of a shard.").add(int64(h.Degraded))
	p.gauge("ledge_read_only", "1 if too few drives are online to write.").add(flag(h.ReadOnly != nil))
	p.gauge("ledge_full", "1 if there is no room for new data.").add(flag(h.Full != nil))
	if m.Cluster != nil {
		p.gauge("ledge_unspread_segments", "Segments that would not outlast the loss of a node.").add(int64(h.Unspread))
	}
	if last := h.LastScrub; !last.Finished.IsZero() {
		p.gauge("ledge_last_scrub_timestamp_seconds", "When the last complete scrub ended.").add(last.Finished.Unix())
		p.gauge("ledge_last_scrub_lost_objects", "Objects that it found beyond repair.").add(int64(last.Lost))
		p.gauge("ledge_last_scrub_unavailable_objects", "Objects that it could not read because drives were offline.").add(int64(last.Unavailable))
	}

	type drive = blobstore.DriveHealth
	each := func(name, help string, value func(drive) int64) {
		f := p.gauge(name, help)
		for _, d := range h.Drives {
			labels := []string{"drive", d.ID, "path", d.Path}
			if d.Node != "" {
				labels = append(labels, "node", d.Node)
			}
			f.add(value(d), labels...)
		}
	}
	each("ledge_drive_online", "1 if the drive works.", func(d drive) int64 { return flag(d.Fault == nil) })
	each("ledge_drive_retiring", "1 if the drive is being emptied.", func(d drive) int64 { return flag(d.Retiring) })
	each("ledge_drive_shard_bytes", "Data and parity on the drive.", func(d drive) int64 { return d.ShardBytes })
	each("ledge_drive_free_bytes", "Free space on the drive's volume.", func(d drive) int64 { return d.Free })
	each("ledge_drive_size_bytes", "Size of the drive's volume.", func(d drive) int64 { return d.Total })
	return nil
}

func (m *Monitor) writeJob(p *page) {
	job, _ := m.Jobs.Latest()
	running := p.gauge("ledge_job_running", "1 while a scrub or heal that an operator asked for runs.")
	for _, kind := range []string{adminapi.Heal, adminapi.Scrub} {
		running.add(flag(job.Running && job.Kind == kind), "kind", kind)
	}
	var repaired int64
	if job.Result != nil {
		repaired = int64(job.Result.Repaired)
	}
	p.gauge("ledge_job_done_bytes", "What the latest job has checked.").add(job.DoneBytes)
	p.gauge("ledge_job_size_bytes", "What the latest job has to check in all.").add(job.TotalBytes)
	p.gauge("ledge_job_repaired_shards", "What the latest job repaired, once it has ended.").add(repaired)
	p.gauge("ledge_job_failed", "1 if the latest job ended in an error.").add(flag(job.Error != ""))
}

func (m *Monitor) writeMetadata(p *page) {
	s := m.Meta.Stats()
	p.gauge("ledge_metadata_records", "Live records of metadata.").add(s.Pairs)
	p.gauge("ledge_metadata_bytes", "Size of the live records.").add(s.Bytes)
	p.gauge("ledge_journal_bytes", "Size of one mirror of the journal.").add(s.JournalBytes)
	p.gauge("ledge_journal_waiting_commits", "Commits that wait for the journal.").add(s.Waiting)
	p.counter("ledge_journal_batches_total", "Batches of commits that were synced.").add(s.Batches)
}

func (m *Monitor) writeObjects(ctx context.Context, p *page) error {
	buckets, err := m.Blobs.Buckets(ctx)
	if err != nil {
		return err
	}
	var objects, bytes int64
	for _, b := range buckets {
		stored, err := m.Blobs.Stored(ctx, b)
		if err != nil {
			return err
		}
		objects, bytes = objects+stored.Objects, bytes+stored.Bytes
	}
	p.gauge("ledge_buckets", "Buckets.").add(int64(len(buckets)))
	p.gauge("ledge_objects", "Objects in all buckets.").add(objects)
	p.gauge("ledge_stored_bytes", "Size of all objects and open uploads, before parity.").add(bytes)
	return nil
}

func (m *Monitor) writeKV(ctx context.Context, p *page) error {
	namespaces, err := m.Namespaces.Namespaces(ctx)
	if err != nil {
		return err
	}
	var keys, bytes int64
	for _, ns := range namespaces {
		stored, err := m.Namespaces.Stored(ctx, ns)
		if err != nil {
			return err
		}
		keys, bytes = keys+stored.Keys, bytes+stored.Bytes
	}
	p.gauge("ledge_kv_namespaces", "KV namespaces.").add(int64(len(namespaces)))
	p.gauge("ledge_kv_keys", "Keys in all namespaces.").add(keys)
	p.gauge("ledge_kv_bytes", "Size of their keys, values and metadata.").add(bytes)
	return nil
}

func (m *Monitor) writeEvents(ctx context.Context, p *page) error {
	s, err := m.Events.Stats(ctx)
	outcomes := p.counter("ledge_events_total", "Events delivered or discarded, and attempts that failed.")
	outcomes.add(s.Delivered, "outcome", "delivered")
	outcomes.add(s.Failed, "outcome", "failed")
	outcomes.add(s.Discarded, "outcome", "discarded")
	if err == nil {
		p.gauge("ledge_event_backlog", "Events that await delivery.").add(s.Backlog)
	}
	return err
}
