package s3client

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Chain says how to complete a Location from this process's surroundings.
type Chain struct {
	Profile     string // its key wins over the environment's
	Anonymous   bool   // look for no key
	NotEndpoint string // is ignored if it is the configured one, as after `ledge env`
}

// Resolve fills in the endpoint, region and key that l lacks, from where the AWS
// tools look: the environment, the shared files, and then the machine's role.
func Resolve(ctx context.Context, l Location, chain Chain) (Location, error) {
	var options []func(*config.LoadOptions) error
	if chain.Profile != "" {
		options = append(options, config.WithSharedConfigProfile(chain.Profile))
	}
	found, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return l, fmt.Errorf("read the AWS configuration: %w", err)
	}
	l.Region = cmp.Or(l.Region, found.Region)
	if l.Endpoint == "" {
		l.Endpoint = configuredEndpoint(found, chain.NotEndpoint)
	}
	if err := l.Check(); err != nil || l.AccessKey != "" || chain.Anonymous {
		return l, err
	}
	key, err := found.Credentials.Retrieve(ctx)
	if err != nil {
		return l, fmt.Errorf("find a key for %s: %w", l, err)
	}
	l.AccessKey, l.SecretKey, l.SessionToken = key.AccessKeyID, key.SecretAccessKey, key.SessionToken
	if key.CanExpire {
		l.Expires = key.Expires
	}
	return l, nil
}

// configuredEndpoint falls back on the profile's if the environment has the one to ignore.
func configuredEndpoint(found aws.Config, ignored string) string {
	endpoint := aws.ToString(s3.NewFromConfig(found).Options().BaseEndpoint)
	if endpoint != ignored {
		return endpoint
	}
	for _, source := range found.ConfigSources {
		if profile, ok := source.(config.SharedConfig); ok && profile.BaseEndpoint != ignored {
			return profile.BaseEndpoint
		}
	}
	return ""
}
