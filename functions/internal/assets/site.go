package assets

import (
	"context"
	"sync"

	"golang.org/x/sync/singleflight"
)

const (
	cacheBytes = 64 << 20 // of manifests as they are stored
	ruleBytes  = 8 << 10  // about what one compiled pattern holds
)

// Site is a manifest, ready to serve.
type Site struct {
	store  *Store
	script string
	files  Manifest
	paths  func() map[string]string // by hash, which only an upload needs
	weight int64
	router
}

// Site returns one of a script's manifests. It is read on first use.
func (s *Store) Site(ctx context.Context, script, id string) (*Site, error) {
	key := manifestKey(script, id)
	if site := s.sites.get(key); site != nil {
		return site, nil
	}
	site, err, _ := s.sites.loading.Do(key, func() (any, error) {
		site, err := s.load(context.WithoutCancel(ctx), script, id) // shared, so no one request may cancel it
		if err == nil {
			s.sites.keep(key, site)
		}
		return site, err
	})
	return site.(*Site), err
}

func (s *Store) load(ctx context.Context, script, id string) (*Site, error) {
	r, err := s.lookUp(ctx, script, id)
	if err != nil {
		return nil, err
	}
	d, err := s.read(ctx, r)
	if err != nil {
		return nil, err
	}
	site := &Site{store: s, script: script, files: d.Files}
	site.router, _ = d.Rules.compile()
	site.weight = r.Size + ruleBytes*int64(1+len(site.headers)+len(site.redirects.dynamic))
	site.paths = sync.OnceValue(func() map[string]string {
		paths, _ := d.Files.byHash() // Begin has checked them
		return paths
	})
	return site, nil
}

// siteCache is never stale, since a manifest never changes.
type siteCache struct {
	loading singleflight.Group

	mu     sync.RWMutex
	sites  map[string]*Site
	weight int64
}

func (c *siteCache) get(key string) *Site {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.sites[key]
}

func (c *siteCache) keep(key string, site *Site) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sites == nil {
		c.sites = map[string]*Site{}
	}
	if c.sites[key] != nil {
		return
	}
	c.weight += site.weight
	for victim, old := range c.sites { // at random
		if c.weight <= cacheBytes {
			break
		}
		c.weight -= old.weight
		delete(c.sites, victim)
	}
	c.sites[key] = site
}
