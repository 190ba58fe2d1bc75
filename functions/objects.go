package functions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/catalog"
	"github.com/ledgestore/ledge/functions/internal/durable"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// worldOf finds the namespaces that a script's bindings lead to now.
func (s *Service) worldOf(ctx context.Context, script *Script) (world, error) {
	w := world{Service: s, script: script}
	for i, b := range script.Bindings {
		if b.Kind != settings.DurableObject {
			continue
		}
		class, err := s.catalog.Class(ctx, cmp.Or(b.Script, script.Name), b.Class)
		if err != nil && !errors.Is(err, catalog.ErrNoClass) {
			return world{}, err
		}
		if w.namespaces == nil {
			w.namespaces = make([]uint64, len(script.Bindings))
		}
		w.namespaces[i] = class.ID
	}
	return w, nil
}

// bareWorld is the world of a built-in program, which has no bindings.
func (s *Service) bareWorld(name string) world {
	return world{Service: s, script: &Script{Release: Release{Name: name}}}
}

// version names the runners that can serve w. A runner derives ids from its
// namespaces, so it is no use once a class has been deleted and made again.
func (w world) version() string {
	id := w.script.Version
	for _, namespace := range w.namespaces {
		if namespace != 0 {
			id += "/" + strconv.FormatUint(namespace, 36)
		}
	}
	for _, own := range w.script.Namespaces {
		if !slices.Contains(w.namespaces, own.ID) {
			id += "/" + strconv.FormatUint(own.ID, 36)
		}
	}
	return id
}

// ownNamespace returns the id of one of the script's classes, or zero.
func (w world) ownNamespace(class string) uint64 {
	own, _ := w.script.Find(class)
	return own.ID
}

func (w world) Object(ref *wire.ObjectRef, call *invoke.Call) (host.Target, error) {
	namespace, err := w.namespace(ref.Binding)
	if err != nil {
		return nil, err
	}
	depth := depthOf(call) + 1
	if depth > limits.Hops {
		return nil, errTooDeep
	}
	return w.durable.Stub(host.Address{Namespace: namespace, ID: ref.ID}, ref.Name, depth), nil
}

// namespace returns the id that a member of env or of ctx.exports leads to.
func (w world) namespace(binding string) (uint64, error) {
	if class, own := strings.CutPrefix(binding, wire.LoopbackPrefix); own {
		if id := w.ownNamespace(class); id != 0 {
			return id, nil
		}
	}
	for i, b := range w.script.Bindings {
		switch {
		case b.Name != binding || b.Kind != settings.DurableObject:
		case w.namespaces[i] == 0:
			return 0, fmt.Errorf("%w: %q of the script %s", catalog.ErrNoClass, b.Class, cmp.Or(b.Script, w.script.Name))
		default:
			return w.namespaces[i], nil
		}
	}
	return 0, fmt.Errorf("this request has no binding %.70q", binding)
}

// class returns the code that the objects of a namespace run.
func (s *Service) class(ctx context.Context, namespace uint64) (durable.Class, error) {
	class, err := s.catalog.ClassByID(ctx, namespace)
	if errors.Is(err, catalog.ErrNoClass) {
		return s.databaseClass(ctx, namespace)
	}
	if err != nil {
		return durable.Class{}, err
	}
	w, err := s.worldOf(ctx, class.Live)
	if err != nil {
		return durable.Class{}, err
	}
	return durable.Class{Name: class.Name, Script: class.Script, Version: w.version(), World: w, Load: w.load}, nil
}

// fetchObject sends a request to the only object of a built-in program's namespace.
func (s *Service) fetchObject(ctx context.Context, namespace uint64, cpu time.Duration, r *web.Request) (*web.Response, error) {
	return host.Fetch(ctx, s.durable.Stub(host.Address{Namespace: namespace}, nil, 0), &host.FetchEvent{Request: r, CPU: cpu})
}
