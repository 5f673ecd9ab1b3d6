package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/configmap"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// declared is a catalog that could be used.
type declared struct {
	spec kube.CatalogSpec
	// location is from --catalog, and overrides the spec's.
	location string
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
	return each(specs, func(spec kube.CatalogSpec) declared { return declared{spec, given[spec.ID]} }), nil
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

// load reads catalogs side by side. One that fails says so in its view.
func (s *state) load(ctx context.Context, c Console, catalogs []declared) ([]loaded, error) {
	attempts, err := s.flags.sources.attempt(ctx, c, each(catalogs, func(d declared) cache.Declaration {
		return cache.Declaration{ID: d.spec.ID, UID: d.spec.UID, Priority: d.spec.Priority, Source: s.source(d)}
	}))
	result := make([]loaded, len(attempts))
	for i, a := range attempts {
		result[i] = loaded{catalogs[i], a}
	}
	return result, err
}

func (s *state) source(d declared) catalog.Source {
	spec, sources := d.spec, &s.flags.sources
	switch {
	case spec.Err != nil:
		return failing(spec.Err)
	case d.location != "":
		return sources.sourceAt(d.location)
	case spec.ConfigMap != "":
		return configmap.Source{Limits: sources.limits, Get: func(context.Context) (map[string]string, error) {
			return s.objects.ConfigMapData(spec.ID.Namespace, spec.ConfigMap)
		}}
	case !s.flags.connect:
		cause := errors.New("its content was not fetched: give --catalog " + spec.ID.String() + "=LOCATION, or --connect")
		return failing(&catalog.Error{Reason: catalog.ReasonNoLocation, Err: cause})
	case spec.Address != "":
		return sources.sourceAt("grpc://" + spec.Address)
	default:
		return sources.sourceAt("docker://" + spec.Image)
	}
}

func viewsOf(catalogs []loaded) []catalog.View {
	return each(catalogs, func(c loaded) catalog.View { return c.view })
}
