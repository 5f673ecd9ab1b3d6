package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/catalogd"
	"github.com/bulkhead/bulkhead/catalog/configmap"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// loaded is a catalog after its one attempt to load.
type loaded struct {
	spec   kube.CatalogSpec
	view   catalog.View
	health cache.Health
}

// loadCatalogs reads, side by side, every catalog that could be used.
func loadCatalogs(ctx context.Context, objects *kube.Objects, opts *options, c console) ([]loaded, error) {
	specs := objects.CatalogSpecs()
	for id := range opts.locations {
		if i := slices.IndexFunc(specs, func(s kube.CatalogSpec) bool { return s.ID == id }); i >= 0 {
			if !slices.ContainsFunc(objects.Errors(), func(e *kube.ObjectError) bool { return errors.Is(specs[i].Err, e.Err) }) {
				specs[i].Err = nil // it was readable, and what it says of its location no longer matters
			}
		} else {
			specs = append(specs, kube.CatalogSpec{ID: id})
		}
	}
	specs = slices.DeleteFunc(specs, func(s kube.CatalogSpec) bool {
		_, named := opts.locations[s.ID]
		return opts.namespace != "" && !named && s.ID.Namespace != opts.namespace && !slices.Contains(opts.globalNamespaces, s.ID.Namespace)
	})
	slices.SortFunc(specs, func(a, b kube.CatalogSpec) int { return a.ID.Compare(b.ID) })

	const never = 365 * 24 * time.Hour // a retry would make the answer depend on timing
	catalogs := cache.New(cache.Options{Timeout: opts.timeout, MinBackoff: never, MaxBackoff: never})
	defer catalogs.Close()
	for _, spec := range specs {
		catalogs.Set(cache.Declaration{ID: spec.ID, UID: spec.UID, Priority: spec.Priority, Source: opts.source(spec, objects)})
	}
	if err := wait(ctx, catalogs, c); err != nil {
		return nil, err
	}
	result := make([]loaded, len(specs))
	for i, view := range catalogs.Views() {
		health, _ := catalogs.Health(view.ID)
		result[i] = loaded{specs[i], view, health}
	}
	return result, nil
}

func (o *options) source(spec kube.CatalogSpec, objects *kube.Objects) catalog.Source {
	location, given := o.locations[spec.ID]
	switch {
	case spec.Err != nil:
		return failing(spec.Err)
	case given:
		return o.sourceAt(location)
	case spec.ConfigMap != "":
		return configmap.Source{Limits: o.limits, Get: func(context.Context) (map[string]string, error) {
			return objects.ConfigMapData(spec.ID.Namespace, spec.ConfigMap)
		}}
	case !o.connect:
		cause := errors.New("its content was not fetched: give --catalog " + spec.ID.String() + "=LOCATION, or --connect")
		return failing(&catalog.Error{Reason: catalog.ReasonNoLocation, Err: cause})
	case spec.Address != "":
		return o.sourceAt("grpc://" + spec.Address)
	default:
		return o.sourceAt("docker://" + spec.Image)
	}
}

func (o *options) sourceAt(location string) catalog.Source {
	switch scheme, rest, isURL := strings.Cut(location, "://"); {
	case isURL && scheme == "grpc":
		return registry.Source{Address: strings.TrimSuffix(rest, "/"), FetchMinKubeVersion: o.kubeVersion != "", Limits: o.limits}
	case isURL && scheme == "docker":
		return &image.Source{Reference: rest, Limits: o.limits}
	case isURL:
		return &catalogd.Source{URL: location, Limits: o.limits}
	}
	// Rooting the file system above the catalog puts the catalog's own name in messages.
	path, err := filepath.Abs(location)
	if err == nil {
		_, err = os.Stat(path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("folder or file %s: %w", quoteUnlessSecret(location), pathErr.Err)
	}
	if err != nil {
		return failing(err)
	}
	parent, name := filepath.Split(path)
	return fbc.Source{FS: os.DirFS(parent), Root: name, Limits: o.limits}
}

func failing(err error) catalog.Source {
	return catalog.SourceFunc(func(context.Context) (*catalog.Snapshot, error) { return nil, err })
}

const progressInterval = 500 * time.Millisecond

// wait shows on a terminal which catalogs are still loading, once that takes a while.
func wait(ctx context.Context, catalogs *cache.Cache, c console) error {
	if !c.progress {
		return catalogs.Wait(ctx)
	}
	const clearLine, width = "\r\x1b[K", 78
	done := make(chan error, 1)
	go func() { done <- catalogs.Wait(ctx) }()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for started, erase := time.Now(), ""; ; erase = clearLine {
		select {
		case err := <-done:
			_, _ = fmt.Fprint(c.stderr, erase)
			return err
		case <-ticker.C:
		}
		var pending []string
		views := catalogs.Views()
		for _, view := range views {
			if catalog.ReasonOf(view.Err) == catalog.ReasonLoading {
				pending = append(pending, view.ID.String())
			}
		}
		line := fmt.Sprintf("%s: %d of %d catalogs done; loading %s",
			time.Since(started).Round(time.Second), len(views)-len(pending), len(views), text.List(pending, "and", 2))
		_, _ = fmt.Fprint(c.stderr, clearLine+text.Clip(text.Plain(line), width))
	}
}
