package catalogs

import (
	"context"
	"fmt"
	"time"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
)

// ProgressInterval is how often a long wait is shown.
const ProgressInterval = 500 * time.Millisecond

// wait shows on a terminal which catalogs are still loading, once that takes a while.
func (l *Loader) wait(ctx context.Context, catalogs *cache.Cache) error {
	if l.Progress == nil {
		return catalogs.Wait(ctx)
	}
	const clearLine, width = "\r\x1b[K", 78
	done := make(chan error, 1)
	go func() { done <- catalogs.Wait(ctx) }()
	ticker := time.NewTicker(ProgressInterval)
	defer ticker.Stop()
	for started, erase := time.Now(), ""; ; erase = clearLine {
		select {
		case err := <-done:
			_, _ = fmt.Fprint(l.Progress, erase)
			return err
		case <-ticker.C:
		}
		var pending []string
		views := catalogs.Views()
		for _, view := range views {
			if catalog.ReasonOf(view.Err) == catalog.ReasonLoading {
				pending = append(pending, view.ID.Name)
			}
		}
		line := fmt.Sprintf("%s: %d of %d catalogs done; loading %s",
			time.Since(started).Round(time.Second), len(views)-len(pending), len(views), text.List(pending, "and", 2))
		_, _ = fmt.Fprint(l.Progress, clearLine+text.Clip(text.Plain(line), width))
	}
}
