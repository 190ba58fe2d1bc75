package target

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// Peer is another S3 server that the benchmark can start. Each runs as it
// ships, but on loopback and without telemetry.
type Peer struct {
	Name        string
	program     string
	versionFlag string
	start       func(ctx context.Context, t *Target, ports []string) error
}

// Peers returns those whose program is on PATH.
func Peers() (found []Peer) {
	for _, p := range []Peer{
		{"minio", "minio", "--version", startMinIO},
		{"seaweedfs", "weed", "version", startSeaweedFS},
		{"garage", "garage", "--version", startGarage},
	} {
		if _, err := exec.LookPath(p.program); err == nil {
			found = append(found, p)
		}
	}
	return found
}

// Start returns once the peer has stored an object. The caller closes the target.
func (p Peer) Start(ctx context.Context, region string) (Target, error) {
	version, err := output(ctx, nil, p.program, p.versionFlag)
	if err != nil {
		return Target{}, err
	}
	ports, err := FreePorts(8)
	if err != nil {
		return Target{}, err
	}
	server, err := NewDaemon()
	if err != nil {
		return Target{}, err
	}
	t := Target{Name: p.Name, Version: firstLine(version), Region: region, Credentials: randomKey(), Daemon: server}
	t.URL = &url.URL{Scheme: "http", Host: "127.0.0.1:" + ports[0]}
	if err = os.Mkdir(t.Data(), 0o700); err == nil {
		err = p.start(ctx, &t, ports)
	}
	if err == nil {
		err = t.awaitStoring(ctx)
	}
	if err != nil {
		return Target{}, errors.Join(fmt.Errorf("start %s: %w", p.Name, err), server.Close())
	}
	t.Ready = 0 // it includes our setting up, and the SDK's pauses
	return t, nil
}

func (t Target) awaitStoring(ctx context.Context) error {
	var bucket *Bucket
	return t.Until(ctx, func() (err error) {
		if bucket == nil {
			bucket, err = t.NewBucket(ctx)
		}
		if err != nil {
			return err
		}
		return bucket.Put(ctx, "probe", []byte("ready"))
	})
}

// randomKey has the only form that Garage takes.
func randomKey() aws.Credentials {
	var random [44]byte
	_, _ = rand.Read(random[:]) // never fails
	return aws.Credentials{AccessKeyID: "GK" + hex.EncodeToString(random[:12]), SecretAccessKey: hex.EncodeToString(random[12:])}
}

// bareEnv keeps out the user's own settings, which could name real data.
func bareEnv(t *Target, settings ...string) []string {
	return append(settings, "PATH="+os.Getenv("PATH"), "HOME="+t.dir)
}

func startMinIO(_ context.Context, t *Target, _ []string) error {
	env := bareEnv(t,
		"MINIO_ROOT_USER="+t.Credentials.AccessKeyID, "MINIO_ROOT_PASSWORD="+t.Credentials.SecretAccessKey, "MINIO_SITE_REGION="+t.Region,
		"MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_BROWSER=off", "MINIO_STORAGE_CLASS_STANDARD=EC:2",
		"MINIO_CI_CD=1", // or it refuses folders on the root file system
	)
	return t.Start(env, "minio", "server", "--address", t.URL.Host, t.Data()+"/{1...6}")
}

func startSeaweedFS(_ context.Context, t *Target, ports []string) error {
	const identities = `{"identities": [{"name": "bench", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": %q, "secretKey": %q}]}]}`
	if err := t.Write("s3.json", fmt.Sprintf(identities, t.Credentials.AccessKeyID, t.Credentials.SecretAccessKey)); err != nil {
		return err
	}
	args := []string{
		"server", "-dir=" + t.Data(), "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-volume.max=100", "-volume.preStopSeconds=0",
	}
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
	}
	return t.Start(bareEnv(t), "weed", args...)
}

func startGarage(ctx context.Context, t *Target, ports []string) error {
	const config = `metadata_dir = %q
data_dir = %q
replication_factor = 1
rpc_bind_addr = %q
rpc_public_addr = %[3]q
rpc_secret = %q
[s3_api]
s3_region = %q
api_bind_addr = %q
`
	text := fmt.Sprintf(config, t.Data()+"/meta", t.Data()+"/blocks", "127.0.0.1:"+ports[1], t.Credentials.SecretAccessKey, t.Region, t.URL.Host)
	// By default it logs every request, which the others do not.
	env := bareEnv(t, "GARAGE_CONFIG_FILE="+t.Path("garage.toml"), "RUST_LOG=warn")
	if err := t.Write("garage.toml", text); err != nil {
		return err
	}
	if err := t.Start(env, "garage", "server"); err != nil {
		return err
	}
	var node []byte
	err := t.Until(ctx, func() (err error) {
		if _, err = output(ctx, env, "garage", "status"); err == nil {
			node, err = output(ctx, env, "garage", "node", "id", "-q")
		}
		return err
	})
	id, _, _ := strings.Cut(string(node), "@")
	for _, args := range [][]string{
		{"layout", "assign", "-z", "bench", "-c", "100G", id},
		{"layout", "apply", "--version", "1"},
		{"key", "import", "--yes", "-n", "bench", t.Credentials.AccessKeyID, t.Credentials.SecretAccessKey},
		{"key", "allow", "--create-bucket", t.Credentials.AccessKeyID},
	} {
		if err == nil {
			_, err = output(ctx, env, "garage", args...)
		}
	}
	return err
}
