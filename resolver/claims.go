package resolver

import (
	"hash/maphash"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/solver"
)

// claim is what a group stands for: a package or else an API.
type claim struct {
	pkg       string
	api       *catalog.API
	installed *install // the first to make the claim, once clashes has run

	bucket uint16
	next   solver.Group // in the bucket, plus one
}

// claimTable numbers packages and APIs. Filling and clearing Go maps for this
// took a quarter of a typical resolution.
type claimTable struct {
	claims  []claim               // by solver.Group
	buckets [1 << 11]solver.Group // the first claim of each, plus one
}

var claimSeed = maphash.MakeSeed()

func (t *claimTable) resetClaims() {
	for i := range t.claims {
		t.buckets[t.claims[i].bucket] = 0
	}
	t.claims = emptied(t.claims)
}

// addClaim adds a group that no lookup finds.
func (t *claimTable) addClaim(c claim) solver.Group {
	t.claims = append(t.claims, c)
	return solver.Group(len(t.claims) - 1)
}

func (t *claimTable) groupOfPackage(pkg string) solver.Group {
	return t.groupOf(maphash.String(claimSeed, pkg), pkg, nil)
}

func (t *claimTable) groupOfAPI(api *catalog.API) solver.Group {
	return t.groupOf(maphash.String(claimSeed, api.Kind)+3*maphash.String(claimSeed, api.Group), "", api)
}

func (t *claimTable) groupOf(hash uint64, pkg string, api *catalog.API) solver.Group {
	bucket := uint16(hash % uint64(len(t.buckets)))
	for link := t.buckets[bucket]; link > 0; link = t.claims[link-1].next {
		if c := &t.claims[link-1]; c.pkg == pkg && (c.api == api || c.api != nil && api != nil && *c.api == *api) {
			return link - 1
		}
	}
	group := t.addClaim(claim{pkg: pkg, api: api, bucket: bucket, next: t.buckets[bucket]})
	t.buckets[bucket] = group + 1
	return group
}
