// Package configmap reads a catalog from the data of a ConfigMap, whose keys
// customResourceDefinitions, clusterServiceVersions and packages each hold a
// YAML list.
//
// A key that is missing or is not a list fails the catalog. Any other fault
// spoils only the package, channel or bundle that has it.
package configmap

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/turn"
)

const (
	keyCRDs     = "customResourceDefinitions"
	keyCSVs     = "clusterServiceVersions"
	keyPackages = "packages"
)

// Source reads a catalog from a ConfigMap. Its bundles have no image; their
// manifests, as JSON, are the CSV and then the CRDs that it owns.
type Source struct {
	// Get returns the ConfigMap's data, which is only read. Its errors, which
	// should name the ConfigMap, are given catalog.ReasonConfigMapError.
	Get func(ctx context.Context) (map[string]string, error)
	// Limits.ObjectBytes bounds each key. Limits.CatalogBytes bounds the three
	// together, and also the bundles and channels that they expand to.
	Limits catalog.Limits
}

// Snapshot implements [catalog.Source].
func (s Source) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	if s.Get == nil {
		return nil, source.Errorf(catalog.ReasonConfigMapError, "no way to get the ConfigMap is given")
	}
	data, err := s.Get(ctx)
	if err != nil {
		return nil, &catalog.Error{Reason: catalog.ReasonConfigMapError, Err: err}
	}
	var snapshot *catalog.Snapshot
	err = turn.Do(ctx, func() error {
		snapshot, err = s.parse(ctx, data)
		return err
	})
	return snapshot, err
}

func (s Source) parse(ctx context.Context, data map[string]string) (*catalog.Snapshot, error) {
	l := loader{
		builder: catalog.Builder{Limits: s.Limits.WithDefaults()},
		crds:    map[crdKey]*crd{},
		csvs:    map[string]*csv{},
		added:   map[bundleKey]bool{},
	}
	budget := document.NewBudget(source.StreamLimits(l.builder.Limits))
	for _, list := range []struct {
		key string
		add func(item) error
	}{{keyCRDs, l.addCRD}, {keyCSVs, l.addCSV}, {keyPackages, l.addPackage}} {
		if err := eachItem(ctx, data, list.key, budget, list.add); err != nil {
			if !errors.Is(err, document.ErrTooLarge) {
				err = &catalog.Error{Reason: catalog.ReasonInvalidContent, Err: err}
			}
			return nil, source.Failure(ctx, "ConfigMap key "+list.key, err)
		}
	}
	return l.builder.Build(), nil
}

// loader indexes the CRDs and CSVs, and then hands the packages to the builder.
type loader struct {
	builder  catalog.Builder
	crds     map[crdKey]*crd
	csvs     map[string]*csv
	added    map[bundleKey]bool
	expanded int64 // bytes handed to the builder
}

// item is one element of a key's list.
type item struct {
	json  jsontext.Value
	place string
}

func eachItem(ctx context.Context, data map[string]string, key string, budget *document.Budget, visit func(item) error) error {
	value, ok := data[key]
	if !ok {
		if near := text.Near(key, slices.Sorted(maps.Keys(data))); len(near) > 0 {
			return fmt.Errorf("it is missing: is %q a misspelling of it?", near[0])
		}
		return errors.New(`it is missing: write "[]" for an empty list`)
	}
	count := 0
	return document.Walk(ctx, strings.NewReader(value), budget, func(doc document.Document) error {
		var list []jsontext.Value
		if err := json.Unmarshal(doc.JSON, &list, document.Lenient); err != nil {
			return doc.Explain("", err)
		}
		for _, element := range list {
			if count++; ctx.Err() != nil {
				return ctx.Err()
			}
			if err := visit(item{element, fmt.Sprintf("item %d of %s", count, key)}); err != nil {
				return err
			}
		}
		return nil
	})
}

// decode returns the item's first fault, along with every field that has none,
// so that the fault can be laid on the right package or bundle.
func decode[T any](it item) (*T, error) {
	value := new(T)
	err := json.Unmarshal(it.json, value, document.Caseless)
	if err == nil {
		return value, nil
	}
	value = new(T)
	document.Salvage(it.json, value, document.Caseless)
	_, err = document.Describe(err)
	return value, fmt.Errorf("%s: %w", it.place, err)
}
