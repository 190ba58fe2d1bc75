package admin

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *API) status(ctx context.Context, _ call) (any, error) { return a.currentStatus(ctx) }

func (a *API) currentStatus(ctx context.Context) (adminapi.Status, error) {
	if err := errors.Join(a.Cluster.Refresh(ctx), a.Drives.Refresh()); err != nil {
		return adminapi.Status{}, err
	}
	h, err := a.Blobs.Health(ctx)
	if err != nil {
		return adminapi.Status{}, err
	}
	status := adminapi.Status{
		State: stateOf(h), Drives: describeDrives(h), Parity: a.Drives.Parity(), CanLose: max(0, h.CanLose), Degraded: h.Degraded,
		ReadOnly: reason(h.ReadOnly), Full: reason(h.Full), HeldUp: reason(h.HeldUp), Unspread: h.Unspread,
	}
	status.Nodes, status.SpreadByNode = describeNodes(a.Cluster, status.Drives), a.Cluster != nil && a.Drives.NodeSafe()
	status.NodeRisk = nodeRisk(status)
	if job, _ := a.Jobs.Latest(); job.Running {
		status.Job = &job
	}
	if last := h.LastScrub; !last.Finished.IsZero() {
		status.LastScrub = &adminapi.LastScrub{Finished: last.Finished, Lost: last.Lost, Unavailable: last.Unavailable}
	}
	return status, nil
}

func stateOf(h blobstore.Health) string {
	offline := slices.ContainsFunc(h.Drives, func(d blobstore.DriveHealth) bool { return d.Fault != nil })
	switch {
	case h.CanLose < 0, h.LastScrub.Lost > 0, h.LastScrub.Unavailable > 0 && offline:
		return adminapi.Damaged
	case h.ReadOnly != nil:
		return adminapi.ReadOnly
	case h.Full != nil:
		return adminapi.Full
	case h.Degraded > 0, offline:
		return adminapi.Degraded
	}
	return adminapi.Healthy
}

func describeDrives(h blobstore.Health) []adminapi.Drive {
	drives := make([]adminapi.Drive, len(h.Drives))
	for i, d := range h.Drives {
		state := adminapi.Online
		if d.Fault != nil {
			state = adminapi.Offline
		} else if d.Retiring {
			state = adminapi.Retiring
		}
		drives[i] = adminapi.Drive{
			ID: d.ID, Node: d.Node, Path: d.Path, State: state, Retiring: d.Retiring, Fault: reason(d.Fault),
			ShardBytes: d.ShardBytes, FreeBytes: d.Free, TotalBytes: d.Total,
		}
	}
	slices.SortStableFunc(drives, func(a, b adminapi.Drive) int { return cmp.Compare(a.Node, b.Node) })
	return drives
}

func reason(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
