package adminapi

import (
	"context"
	"net/http"
	"time"
)

// The states of a store, best first. A store is in the worst that applies.
const (
	Healthy  = "healthy"
	Degraded = "degraded"
	Full     = "full"
	ReadOnly = "read-only"
	Damaged  = "damaged" // some data cannot be read
)

// The states of a drive.
const (
	Online   = "online"
	Retiring = "retiring"
	Offline  = "offline"
)

// The kinds of job.
const (
	Scrub = "scrub"
	Heal  = "heal"
)

// Status is how safe a store is just now.
type Status struct {
	State    string  `json:"state"`
	Nodes    []Node  `json:"nodes,omitempty"` // of a cluster
	Drives   []Drive `json:"drives"`
	Parity   int     `json:"parity"`
	CanLose  int     `json:"can_lose"` // further drives, with nothing lost
	Degraded int     `json:"degraded_segments"`

	SpreadByNode bool `json:"spread_by_node,omitempty"`    // no node gets more than Parity shards of a new segment
	Unspread     int  `json:"unspread_segments,omitempty"` // older ones, of which some node still has more

	NodeRisk string `json:"node_risk,omitempty"` // why the loss of one node could lose data or stop writes

	ReadOnly string `json:"read_only,omitempty"` // why no write is taken
	Full     string `json:"full,omitempty"`      // why no new data is taken
	HeldUp   string `json:"held_up,omitempty"`   // why data stays on a drive that is leaving

	Job       *Job       `json:"job,omitempty"` // if one is running
	LastScrub *LastScrub `json:"last_scrub,omitempty"`
}

// LastScrub is how the last complete scrub or heal ended.
type LastScrub struct {
	Finished    time.Time `json:"finished"`
	Lost        int       `json:"lost"`
	Unavailable int       `json:"unavailable"`
}

// Drive is one drive of a store.
type Drive struct {
	ID       string `json:"id"`
	Node     string `json:"node,omitempty"` // in a cluster, the id of the one that has it
	Path     string `json:"path"`
	State    string `json:"state"`
	Retiring bool   `json:"retiring"`        // whether online or not
	Fault    string `json:"fault,omitempty"` // why it is offline

	ShardBytes int64 `json:"shard_bytes"`
	FreeBytes  int64 `json:"free_bytes"` // of its volume
	TotalBytes int64 `json:"total_bytes"`
}

// DrivePath names a drive by its absolute path on the server.
type DrivePath struct {
	Path string `json:"path"`
}

// Healing asks for a heal.
type Healing struct {
	Replace []string `json:"replace,omitempty"` // empty folders to take the place of offline drives
}

// Job is a scrub or a heal. Once it has ended it has a Result or an Error.
type Job struct {
	Kind       string    `json:"kind"`
	Started    time.Time `json:"started"`
	Running    bool      `json:"running"`
	Resumed    bool      `json:"resumed"` // from where an earlier one was cut short
	DoneBytes  int64     `json:"done_bytes"`
	TotalBytes int64     `json:"total_bytes"`

	Result *JobResult `json:"result,omitempty"`
	Error  string     `json:"error,omitempty"`
}

// JobResult is what a job found.
type JobResult struct {
	VerifiedBytes int64    `json:"verified_bytes"`
	Repaired      int      `json:"repaired"` // shards and copies of metadata
	Degraded      int      `json:"degraded_segments"`
	UnknownFiles  int      `json:"unknown_files"`
	Offline       []string `json:"offline_drives"`
	LostCount     int      `json:"lost_count"`
	Lost          []Lost   `json:"lost"` // which may be only the first of them

	UnavailableCount int    `json:"unavailable_count"` // which cannot be read until offline drives return
	Unavailable      []Lost `json:"unavailable"`       // likewise
}

// Lost is an object, an unfinished upload, a KV value or a static asset that cannot be read.
type Lost struct {
	Bucket    string `json:"bucket"`
	Key       string `json:"key"`
	Version   string `json:"version,omitempty"`
	Upload    string `json:"upload,omitempty"`
	Namespace string `json:"namespace,omitempty"` // in place of Bucket, for a KV value
	Script    string `json:"script,omitempty"`    // in place of Bucket, for an asset; a manifest has no Key
}

// Status reports on the drives and on the data's redundancy.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return call[Status](ctx, c, http.MethodGet, "/status", nil)
}

// Drives returns every drive.
func (c *Client) Drives(ctx context.Context) ([]Drive, error) {
	return call[[]Drive](ctx, c, http.MethodGet, "/drives", nil)
}

// AddDrive makes an empty folder a drive, and returns the drives.
func (c *Client) AddDrive(ctx context.Context, path string) ([]Drive, error) {
	return call[[]Drive](ctx, c, http.MethodPost, "/drives", DrivePath{path})
}

// RetireDrive starts to empty a drive, or tries again to, and returns the drives.
func (c *Client) RetireDrive(ctx context.Context, path string) ([]Drive, error) {
	return call[[]Drive](ctx, c, http.MethodPost, "/drives/retire", DrivePath{path})
}

// Scrub starts a scrub, unless a job is running, and returns the job.
func (c *Client) Scrub(ctx context.Context) (Job, error) {
	return call[Job](ctx, c, http.MethodPost, "/scrub", nil)
}

// Heal replaces drives and starts a heal, unless the same is running, and returns the job.
func (c *Client) Heal(ctx context.Context, h Healing) (Job, error) {
	return call[Job](ctx, c, http.MethodPost, "/heal", h)
}

// Job returns the latest job since the server started.
func (c *Client) Job(ctx context.Context) (Job, error) {
	return call[Job](ctx, c, http.MethodGet, "/job", nil)
}
