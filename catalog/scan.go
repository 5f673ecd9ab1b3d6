package catalog

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// scanMemo remembers the providers of tests that no key describes, which have to
// be tried on bundle after bundle. Those come from other catalogs and installed
// bundles too, so anyone can add entries.
//
// When it is full, the half with the least credit goes. Each use sets an entry's
// credit to what its scan cost, above that of the last entry to go. So an entry
// is lost only once others have done thousands of times its work since it was
// last used, and a flood of cheap tests displaces only its like.
type scanMemo struct {
	entries  sync.Map // scanKey to *scan
	size     atomic.Int64
	floor    atomic.Uint64
	evicting sync.Mutex // never waited for
}

const maxScans = 4096

type scanKey struct {
	source    propertyKey
	costLimit uint64
}

// scan is the outcome of trying a test on the first so many bundles. Only its credit changes.
type scan struct {
	tried     int
	providers []*Bundle
	meter     celMeter
	credit    atomic.Uint64
}

// search returns those of the bundles that meet r. It must always get the same ones for r.
func (m *scanMemo) search(ctx context.Context, r *Requirement, bundles []*Bundle) ([]*Bundle, error) {
	if err := ctx.Err(); err != nil || len(bundles) == 0 {
		return nil, err
	}
	key := scanKey{source: r.source}
	if len(r.rules) > 0 {
		key.costLimit = r.rules[0].costLimit
	}
	known := new(scan)
	if entry, ok := m.entries.Load(key); ok {
		known = entry.(*scan)
	}
	latest := known
	if !known.finished(bundles) {
		latest = known.continued(ctx, r, bundles)
	}
	latest.credit.Store(m.floor.Load() + uint64(latest.tried) + latest.meter.spent)
	if latest != known {
		m.store(key, latest)
	}
	switch {
	case !latest.finished(bundles):
		return nil, ctx.Err()
	case latest.meter.err != nil:
		return nil, latest.meter.err
	}
	return latest.providers, nil
}

func (s *scan) finished(bundles []*Bundle) bool { return s.tried == len(bundles) || s.meter.err != nil }

// continued takes the scan as far as ctx allows.
func (s *scan) continued(ctx context.Context, r *Requirement, bundles []*Bundle) *scan {
	next := &scan{tried: s.tried, providers: slices.Clip(s.providers), meter: s.meter}
	for !next.finished(bundles) && ctx.Err() == nil {
		b, meter := bundles[next.tried], next.meter
		passes := r.test.passes(ctx, b, &meter)
		if meter.stopped != nil {
			break
		}
		if passes {
			next.providers = append(next.providers, b)
		}
		next.tried, next.meter = next.tried+1, meter
	}
	return next
}

func (m *scanMemo) store(key scanKey, s *scan) {
	_, replaced := m.entries.Swap(key, s)
	if replaced || m.size.Add(1) <= maxScans || !m.evicting.TryLock() {
		return
	}
	defer m.evicting.Unlock()
	var credits []uint64
	for _, entry := range m.entries.Range {
		credits = append(credits, entry.(*scan).credit.Load())
	}
	slices.Sort(credits)
	floor := credits[len(credits)/2]
	m.floor.Store(floor)
	for key, entry := range m.entries.Range {
		if entry.(*scan).credit.Load() <= floor {
			m.entries.Delete(key)
			m.size.Add(-1)
		}
	}
}
