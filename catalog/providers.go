package catalog

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// providerIndex finds the bundles that pass a test. All its lists are in rank order.
type providerIndex struct {
	all     []*Bundle
	byAPI   map[API][]*Bundle
	byLabel map[string][]*Bundle

	// Tests that no key describes come from other catalogs and installed
	// bundles too, so they are indexed on first use.
	scans     sync.Map // scanKey to scanResult
	scanCount atomic.Int32
}

type scanKey struct {
	source    propertyKey
	costLimit uint64
}

type scanResult struct {
	providers []*Bundle
	err       error
}

// maxScans bounds what a long-lived snapshot remembers.
const maxScans = 4096

// AppendProviders appends the bundles of any channel's order that meet r, best
// first: default channels, then by package, channel and channel order. Spoiled
// bundles are included. It appends none and returns an error if ctx ends or the
// search exceeds r's CEL cost limit.
func (s *Snapshot) AppendProviders(ctx context.Context, dst []*Bundle, r *Requirement) ([]*Bundle, error) {
	if r.test.kind == testAPI {
		return append(dst, s.index.byAPI[r.test.api]...), nil
	}
	if len(r.rules) > 0 || !r.test.keyed() {
		result := s.scan(ctx, r)
		return append(dst, result.providers...), result.err
	}
	for _, b := range s.narrow(&r.test) {
		if r.test.passes(b, nil) {
			dst = append(dst, b)
		}
	}
	return dst, nil
}

func (s *Snapshot) scan(ctx context.Context, r *Requirement) scanResult {
	key := scanKey{source: r.source}
	if len(r.rules) > 0 {
		key.costLimit = r.rules[0].costLimit
	}
	if known, ok := s.index.scans.Load(key); ok {
		return known.(scanResult)
	}
	var result scanResult
	var meter celMeter
	for _, b := range s.narrow(&r.test) {
		if err := ctx.Err(); err != nil {
			return scanResult{err: err}
		}
		if r.test.passes(b, &meter) {
			result.providers = append(result.providers, b)
		}
		if meter.err != nil {
			result = scanResult{err: meter.err}
			break
		}
	}
	if s.index.scanCount.Load() < maxScans {
		s.index.scanCount.Add(1)
		s.index.scans.Store(key, result)
	}
	return result
}

// keyed reports whether whatever passes the test is under some key of the index.
func (t *test) keyed() bool {
	switch t.kind {
	case testCEL, testNot:
		return false
	case testAll, testAny:
		for i := range t.parts {
			if t.parts[i].keyed() == (t.kind == testAll) {
				return t.kind == testAll
			}
		}
		return t.kind == testAny
	default:
		return true
	}
}

// narrow returns a list that has every bundle that passes the test.
func (s *Snapshot) narrow(t *test) []*Bundle {
	switch t.kind {
	case testAPI:
		return s.index.byAPI[t.api]
	case testLabel:
		return s.index.byLabel[t.name]
	case testPackage:
		if p := s.byName[t.name]; p != nil {
			return p.candidates
		}
		return nil
	case testAll:
		shortest := s.index.all
		for i := range t.parts {
			if list := s.narrow(&t.parts[i]); len(list) < len(shortest) {
				shortest = list
			}
		}
		return shortest
	case testAny:
		var union []*Bundle
		for i := range t.parts {
			if union = append(union, s.narrow(&t.parts[i])...); len(union) >= len(s.index.all) {
				return s.index.all
			}
		}
		slices.SortFunc(union, func(a, b *Bundle) int { return cmp.Compare(a.rank, b.rank) })
		return slices.Compact(union)
	default:
		return s.index.all
	}
}

// buildIndex ranks the bundles and files them under their keys.
func (s *Snapshot) buildIndex() {
	s.index.byAPI, s.index.byLabel = map[API][]*Bundle{}, map[string][]*Bundle{}
	for _, defaults := range []bool{true, false} {
		for _, p := range s.packages {
			for _, c := range p.channels {
				if (c == p.defaultChannel) == defaults {
					s.index.add(p, c)
				}
			}
		}
	}
	for api, providers := range s.index.byAPI {
		s.index.byAPI[api] = slices.Clone(providers) // drops the room left for growth
	}
	next := int32(len(s.index.all))
	for _, p := range s.packages {
		for _, b := range p.bundles {
			if b.channel == nil {
				b.rank, next = next, next+1
			}
		}
	}
}

func (x *providerIndex) add(p *Package, c *Channel) {
	for _, b := range c.order {
		if b.channel != nil {
			continue
		}
		b.channel, b.rank = c, int32(len(x.all))
		x.all, p.candidates = append(x.all, b), append(p.candidates, b)
		for _, api := range b.apis {
			x.byAPI[api] = append(x.byAPI[api], b)
		}
		for _, label := range b.readRare().labels {
			x.byLabel[label] = append(x.byLabel[label], b)
		}
	}
}
