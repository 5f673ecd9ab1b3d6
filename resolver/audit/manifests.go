package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/inside"
)

// manifests are what the checks need of one bundle's.
type manifests struct {
	objects     [][]byte // only for the CRD check, since they are large
	deployments inside.Deployments
	err         error
}

type manifestsKey struct {
	bundle  *catalog.Bundle
	mayPull bool
}

// lookInside adds to a judgement what the two bundles' manifests show.
func (j *judge) lookInside(ctx context.Context, u upgrade, verdict *judgement) {
	mayPull := j.Puller != nil && !j.older[u.key()]
	var from manifests
	to := j.read(ctx, manifestsKey{u.to, mayPull})
	if to.err == nil {
		from = j.read(ctx, manifestsKey{u.from, mayPull})
	}
	switch err := cmp.Or(to.err, from.err); {
	case errors.Is(err, catalog.ErrNoManifests):
		verdict.unchecked = append(verdict.unchecked, finding.SelectorChanged)
		return
	case err != nil:
		verdict.unread = err
		return
	}
	if changes := inside.ChangedSelectors(from.deployments, to.deployments); changes != nil {
		verdict.faults = append(verdict.faults, &fault{code: finding.SelectorChanged, to: u.to, clauses: slice.Map(changes, inside.SelectorChange.String)})
	}
	if !j.AsV1 {
		return
	}
	unsafe, err := []string(nil), catalog.ErrNoManifests
	if j.CRDCheck != nil {
		unsafe, err = j.CRDCheck(from.objects, to.objects)
	}
	switch {
	case errors.Is(err, catalog.ErrNoManifests):
		verdict.unchecked = append(verdict.unchecked, finding.UnsafeCRDChange)
	case err != nil:
		verdict.unread = err
	case len(unsafe) > 0:
		verdict.faults = append(verdict.faults, &fault{code: finding.UnsafeCRDChange, to: u.to, clauses: unsafe})
	}
}

func (j *judge) read(ctx context.Context, key manifestsKey) manifests {
	m, known := j.manifests[key]
	if known {
		return m
	}
	b, holder := key.bundle, j.Since
	if p := j.Catalog.Package(b.Package()); p != nil && p.Bundle(b.Name()) == b {
		holder = j.Catalog
	}
	var puller catalog.Puller
	if key.mayPull {
		puller = j.Puller
	}
	objects, err := holder.Manifests(ctx, b, puller)
	if err == nil {
		m.deployments, err = inside.Selectors(objects)
	}
	switch {
	case errors.Is(err, catalog.ErrNoManifests):
		m.err = err
	case err != nil:
		m.err = fmt.Errorf("%s: %w", b.Name(), err)
	case j.AsV1:
		m.objects = objects
	}
	j.manifests[key] = m
	return m
}
