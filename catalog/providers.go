package catalog

import (
	"cmp"
	"context"
	"slices"
)

// providerIndex finds the bundles that pass a test. All its lists are in rank order.
type providerIndex struct {
	all     []*Bundle
	byAPI   map[API][]*Bundle
	byLabel map[string][]*Bundle

	scans scanMemo
}

// AppendProviders appends the bundles of any channel's order that meet r, best
// first: default channels, then by package, channel and channel order. Spoiled
// bundles are included. It appends none and returns an error if the search exceeds
// r's CEL cost limit, or if no index serves r and ctx ends. A search that was cut
// short goes on from there when it is repeated.
func (s *Snapshot) AppendProviders(ctx context.Context, dst []*Bundle, r *Requirement) ([]*Bundle, error) {
	if r.test.kind == testAPI {
		return append(dst, s.index.byAPI[r.test.api]...), nil
	}
	if len(r.rules) > 0 || !r.test.keyed() {
		providers, err := s.index.scans.search(ctx, r, s.narrow(&r.test))
		return append(dst, providers...), err
	}
	for _, b := range s.narrow(&r.test) {
		if r.test.passes(ctx, b, nil) {
			dst = append(dst, b)
		}
	}
	return dst, nil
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
