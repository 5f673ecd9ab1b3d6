package configmap

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

type crdObject struct {
	Spec struct {
		Group document.Scalar `json:"group"`
		Names struct {
			Kind   document.Scalar `json:"kind"`
			Plural document.Scalar `json:"plural"`
		} `json:"names"`
		Version  document.Scalar `json:"version"`
		Versions []struct {
			Name document.Scalar `json:"name"`
		} `json:"versions"`
	} `json:"spec"`
}

type csvObject struct {
	Metadata struct {
		Name        document.Scalar `json:"name"`
		Annotations struct {
			SkipRange      document.Scalar `json:"olm.skipRange"`
			Properties     string          `json:"olm.properties"`
			SubstitutesFor document.Scalar `json:"olm.substitutesFor"`
		} `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		Version        document.Scalar   `json:"version"`
		Replaces       document.Scalar   `json:"replaces"`
		Skips          []document.Scalar `json:"skips"`
		MinKubeVersion document.Scalar   `json:"minKubeVersion"`
		CRDs           apiLists          `json:"customresourcedefinitions"`
		APIServices    apiLists          `json:"apiservicedefinitions"`
	} `json:"spec"`
}

type apiLists struct {
	Owned    []apiReference `json:"owned"`
	Required []apiReference `json:"required"`
}

// apiReference names a CRD, by plural.group, or an API service, by group.
type apiReference struct {
	Name    document.Scalar `json:"name"`
	Group   document.Scalar `json:"group"`
	Version document.Scalar `json:"version"`
	Kind    document.Scalar `json:"kind"`
}

func (r apiReference) api() catalog.API {
	return catalog.API{Group: string(r.Group), Version: string(r.Version), Kind: string(r.Kind)}
}

func (r apiReference) crdKey() (crdKey, error) {
	plural, group, ok := strings.Cut(string(r.Name), ".")
	if !ok {
		return crdKey{}, fmt.Errorf("the CRD name %q is not of the form plural.group", r.Name)
	}
	r.Group = document.Scalar(group)
	return crdKey{plural, r.api()}, nil
}

// crdKey identifies one version of a CRD.
type crdKey struct {
	plural string
	api    catalog.API
}

type crd struct {
	manifest []byte
	provides []catalog.Property
	err      error
}

// csv is a bundle that has yet to be put in a package.
type csv struct {
	bundle catalog.BundleSpec
	entry  catalog.EntrySpec
}

func (l *loader) addCRD(it item) error {
	object, err := decode[crdObject](it)
	c, spec := &crd{manifest: it.json, err: err}, object.Spec
	add := func(version document.Scalar) {
		key := crdKey{string(spec.Names.Plural), apiReference{Group: spec.Group, Version: version, Kind: spec.Names.Kind}.api()}
		if other := l.crds[key]; other != nil && other != c {
			c.err = fmt.Errorf("%s repeats %v", it.place, key.api)
			other.err = c.err
		}
		l.crds[key], c.provides = c, append(c.provides, catalog.ProvidesAPI(key.api))
	}
	for _, version := range spec.Versions {
		add(version.Name)
	}
	if spec.Version != "" {
		add(spec.Version)
	}
	return nil
}

func (l *loader) addCSV(it item) error {
	object, err := decode[csvObject](it)
	name, spec := string(object.Metadata.Name), object.Spec
	if name == "" {
		return nil // no channel can reach it
	}
	c := &csv{
		bundle: catalog.BundleSpec{
			Name: name, Version: source.StrictVersion(string(spec.Version)),
			MinKubeVersion: string(spec.MinKubeVersion), RelatedImages: source.RelatedImages(it.json), Manifests: [][]byte{it.json},
		},
		entry: catalog.EntrySpec{Name: name, Replaces: string(spec.Replaces), SkipRange: string(object.Metadata.Annotations.SkipRange)},
	}
	for _, skipped := range spec.Skips {
		c.entry.Skips = append(c.entry.Skips, string(skipped))
	}
	switch {
	case err != nil:
	case l.csvs[name] != nil:
		err = fmt.Errorf("%s lists it more than once", keyCSVs)
	case spec.Version == "":
		err = errors.New("it has no spec.version")
	case object.Metadata.Annotations.SubstitutesFor != "":
		err = errors.New("a ConfigMap catalog cannot use the annotation olm.substitutesFor")
	}
	c.bundle.Err = cmp.Or(err, l.addOwned(&c.bundle, object), addRequired(&c.bundle, object), addAnnotated(&c.bundle, object))
	l.csvs[name] = c
	return l.expand(len(c.bundle.Properties) * referenceBytes)
}

// addOwned makes the bundle provide every version of each CRD that it owns.
func (l *loader) addOwned(bundle *catalog.BundleSpec, object *csvObject) error {
	var owned []*crd
	for _, reference := range object.Spec.CRDs.Owned {
		key, err := reference.crdKey()
		if err != nil {
			return err
		}
		switch c := l.crds[key]; {
		case c == nil:
			return fmt.Errorf("it owns the CRD %q, but %s has none of that name for %v", reference.Name, keyCRDs, key.api)
		case c.err != nil:
			return fmt.Errorf("it owns the CRD %q: %w", reference.Name, c.err)
		case !slices.Contains(owned, c):
			owned = append(owned, c)
			bundle.Manifests = append(bundle.Manifests, c.manifest)
			bundle.Properties = append(bundle.Properties, c.provides...)
		}
	}
	for _, service := range object.Spec.APIServices.Owned {
		bundle.Properties = append(bundle.Properties, catalog.ProvidesAPI(service.api()))
	}
	return nil
}

func addRequired(bundle *catalog.BundleSpec, object *csvObject) error {
	for _, reference := range object.Spec.CRDs.Required {
		key, err := reference.crdKey()
		if err != nil {
			return err
		}
		bundle.Properties = append(bundle.Properties, catalog.RequiresAPI(key.api))
	}
	for _, service := range object.Spec.APIServices.Required {
		bundle.Properties = append(bundle.Properties, catalog.RequiresAPI(service.api()))
	}
	return nil
}

func addAnnotated(bundle *catalog.BundleSpec, object *csvObject) error {
	var properties []catalog.Property
	if err := json.Unmarshal([]byte(cmp.Or(object.Metadata.Annotations.Properties, "[]")), &properties, document.Caseless); err != nil {
		_, err = document.Describe(err)
		return fmt.Errorf("annotation olm.properties: %w", err)
	}
	bundle.Properties = append(bundle.Properties, properties...)
	return nil
}
