package target

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/google/pprof/profile"
)

// Profile samples the server's use of the processor for whole seconds.
func (l *Local) Profile(ctx context.Context, length time.Duration) (*profile.Profile, error) {
	profiler := regexp.MustCompile(`http://\S+/debug/pprof/`).FindString(l.log())
	if profiler == "" {
		return nil, errors.New("the server's log does not say where its profiler is")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%sprofile?seconds=%d", profiler, length/time.Second), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("profile the server: %w", err)
	}
	defer response.Body.Close()
	return profile.Parse(response.Body)
}
