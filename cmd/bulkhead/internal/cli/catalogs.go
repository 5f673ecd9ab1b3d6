package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/cluster"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// declared is a catalog that could be used.
type declared struct {
	spec kube.CatalogSpec
	// location is from --catalog, and overrides the spec's.
	location string
	// pull says that it is not to be read from a live cluster's pod.
	pull bool
}

// loaded is a catalog after its one attempt to load.
type loaded struct {
	declared
	attempt
}

// declare lists the CatalogSources that could be used, and the catalogs that only --catalog names.
func (s *state) declare(given locations) ([]declared, error) {
	specs := s.objects.CatalogSpecs()
	if err := given.name("--catalog", s.unlocated(specs), s.defaultCatalog()); err != nil {
		return nil, err
	}
	for id := range given {
		i := slices.IndexFunc(specs, func(spec kube.CatalogSpec) bool { return spec.ID == id })
		if i < 0 {
			specs = append(specs, kube.CatalogSpec{ID: id})
		} else if !slices.ContainsFunc(s.objects.Errors(), func(e *kube.ObjectError) bool { return errors.Is(specs[i].Err, e.Err) }) {
			specs[i].Err = nil // it was readable, and what it says of its location no longer matters
		}
	}
	specs = slices.DeleteFunc(specs, func(spec kube.CatalogSpec) bool { return given[spec.ID] == "" && !s.inScope(spec.ID) })
	slices.SortFunc(specs, func(a, b kube.CatalogSpec) int { return a.ID.Compare(b.ID) })
	return slice.Map(specs, func(spec kube.CatalogSpec) declared { return declared{spec: spec, location: given[spec.ID]} }), nil
}

func (s *state) inScope(id catalog.ID) bool {
	return s.flags.namespace == "" || id.Namespace == s.flags.namespace || slices.Contains(s.flags.globalNamespaces, id.Namespace)
}

// unlocated lists the catalogs that are declared or subscribed to, and whose content is not among the objects.
func (s *state) unlocated(specs []kube.CatalogSpec) (ids []catalog.ID) {
	inline := map[catalog.ID]bool{}
	for _, spec := range specs {
		ids, inline[spec.ID] = append(ids, spec.ID), spec.ConfigMap != ""
	}
	for _, namespace := range s.namespaces() {
		for _, subscription := range s.objects.Subscriptions(namespace) {
			if spec := subscription.Spec; spec != nil && spec.CatalogSource != "" && spec.CatalogSourceNamespace != "" {
				ids = append(ids, catalog.ID{Namespace: spec.CatalogSourceNamespace, Name: spec.CatalogSource})
			}
		}
	}
	return slices.DeleteFunc(ids, func(id catalog.ID) bool { return inline[id] || !s.inScope(id) })
}

// defaultCatalog is the name of a catalog that nothing else names.
func (s *state) defaultCatalog() catalog.ID {
	if len(s.flags.globalNamespaces) == 0 {
		return catalog.ID{Namespace: s.installNamespace(), Name: "catalog"}
	}
	return catalog.ID{Namespace: s.flags.globalNamespaces[0], Name: "catalog"}
}

// load reads catalogs side by side, from a live cluster's pods where it can. One that fails says so in its view.
func (s *state) load(ctx context.Context, c Console, catalogs []declared) ([]loaded, error) {
	attempts, err := s.flags.sources.attempt(ctx, c, slice.Map(catalogs, func(d declared) cache.Declaration {
		declaration := s.declaration(d)
		declaration.PollInterval = 0
		if s.live != nil && d.location == "" && !d.pull && !s.holdsConfigMap(d.spec) {
			declaration.Source, declaration.Shared = s.live.Forward(d.spec, s.flags.sources.limits, declaration.Source), false
		}
		return declaration
	}))
	result := make([]loaded, len(attempts))
	for i, a := range attempts {
		result[i] = loaded{catalogs[i], a}
	}
	if s.live != nil {
		s.note(c, s.live.Notes())
	}
	return result, err
}

// source reads a catalog from where it is kept, and never from a pod that serves it.
func (s *state) source(d declared) catalog.Source { return s.declaration(d).Source }

func (s *state) declaration(d declared) cache.Declaration {
	spec, flags, sources := d.spec, &s.flags.sources, s.sources
	if s.holdsConfigMap(spec) {
		sources = &cluster.Sources{Objects: s.objects, Limits: flags.limits}
	}
	declaration := sources.Declaration(spec)
	switch {
	case spec.Err != nil:
	case d.location != "":
		declaration.Source, declaration.Location, declaration.Shared = flags.sourceAt(d.location), "--catalog "+d.location, true
	case spec.ConfigMap == "" && s.live == nil && !s.flags.connect:
		cause := errors.New("its content was not fetched: give --catalog " + spec.ID.String() + "=LOCATION, or --connect")
		declaration.Source, declaration.Shared = failing(&catalog.Error{Reason: catalog.ReasonNoLocation, Err: cause}), false
	}
	return declaration
}

// holdsConfigMap reports whether a catalog's content is among the objects, from -f.
func (s *state) holdsConfigMap(spec kube.CatalogSpec) bool {
	_, err := s.objects.ConfigMapData(spec.ID.Namespace, spec.ConfigMap)
	return err == nil
}

func (s *state) catalog(id catalog.ID) (loaded, bool) {
	i := slices.IndexFunc(s.catalogs, func(c loaded) bool { return c.spec.ID == id })
	if i < 0 {
		return loaded{}, false
	}
	return s.catalogs[i], true
}

func viewsOf(catalogs []loaded) []catalog.View {
	return slice.Map(catalogs, func(c loaded) catalog.View { return c.view })
}
