package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/go-json-experiment/json"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver"
)

// VersionRangeAnnotation limits the versions that a Subscription may install.
const VersionRangeAnnotation = "bulkhead/version-range"

// The annotations of OLM that bear on resolution.
const (
	PropertiesAnnotation    = "operatorframework.io/properties"
	ExcludeGlobalAnnotation = "olm.operatorframework.io/exclude-global-namespace-resolution"
)

// Request returns the state of one namespace, for the caller to add its policy
// and rules to. Of the catalogs it takes the namespace's own and, unless an
// OperatorGroup there excludes them, those of the global namespaces.
func (s *Store) Request(namespace string, catalogs []catalog.View, globalNamespaces ...string) resolver.Request {
	ns, request := s.In(namespace), resolver.Request{Namespace: namespace}
	for _, group := range ns.Groups {
		if group.Object.Annotations[ExcludeGlobalAnnotation] == "true" {
			globalNamespaces = nil
		}
		if group.Object.UpgradeStrategy() == operatorsv1.UpgradeStrategyUnsafeFailForward {
			request.FailForward = true
		}
	}
	for _, view := range catalogs {
		if view.ID.Namespace == namespace || slices.Contains(globalNamespaces, view.ID.Namespace) {
			request.Catalogs = append(request.Catalogs, view)
		}
	}
	for _, object := range ByName(ns.Subscriptions) {
		request.Subscriptions = append(request.Subscriptions, subscription(ns.Subscriptions[object.Name]))
	}
	for _, csv := range ByName(ns.CSVs) {
		request.Installed = append(request.Installed, resolver.Installed{
			Bundle:         catalog.NewBundle(BundleSpec(ns.CSVs[csv.Name]), s.Limits),
			Replaces:       csv.Spec.Replaces,
			Failed:         csv.Status.Phase == v1alpha1.CSVPhaseFailed,
			NotUpgradeable: notUpgradeable(ns.Conditions[csv.Name]),
		})
	}
	return request
}

func subscription(e Entry[v1alpha1.Subscription]) resolver.Subscription {
	object := e.Object
	s := resolver.Subscription{
		Name: object.Name, Created: object.CreationTimestamp.Time, VersionRange: object.Annotations[VersionRangeAnnotation],
		CurrentCSV: object.Status.CurrentCSV, InstalledCSV: object.Status.InstalledCSV, Err: e.Err,
	}
	if spec := object.Spec; spec != nil {
		s.Catalog = catalog.ID{Namespace: spec.CatalogSourceNamespace, Name: spec.CatalogSource}
		s.Package, s.Channel, s.StartingCSV = spec.Package, spec.Channel, spec.StartingCSV
	} else if s.Err == nil {
		s.Err = errors.New("it has no spec")
	}
	return s
}

// BundleSpec reads a CSV's properties from its annotation or, failing that, from its spec.
func BundleSpec(e Entry[v1alpha1.ClusterServiceVersion]) catalog.BundleSpec {
	csv := e.Object
	properties, err := AnnotatedProperties(csv)
	if properties == nil {
		properties = specProperties(csv.Spec)
	}
	spec := catalog.BundleSpec{Name: csv.Name, Properties: properties, Err: cmp.Or(e.Err, err)}
	// In a CSV that was read only in part, a zero version is no evidence of 0.0.0.
	if e.Err == nil || csv.Spec.Version.NE(semver.Version{}) {
		spec.Version = csv.Spec.Version.String()
	}
	return spec
}

// PropertyList is the value of the properties annotation.
type PropertyList struct {
	Properties []catalog.Property `json:"properties"`
}

// AnnotatedProperties returns nil if the CSV has no usable annotation.
func AnnotatedProperties(csv *v1alpha1.ClusterServiceVersion) ([]catalog.Property, error) {
	annotation, ok := csv.Annotations[PropertiesAnnotation]
	if !ok {
		return nil, nil
	}
	var list PropertyList
	if err := json.Unmarshal([]byte(annotation), &list, document.Caseless); err != nil {
		_, err = document.Describe(err)
		return nil, fmt.Errorf("annotation %s is malformed: %w", PropertiesAnnotation, err)
	}
	return append([]catalog.Property{}, list.Properties...), nil
}

func specProperties(spec v1alpha1.ClusterServiceVersionSpec) (properties []catalog.Property) {
	add := func(property func(catalog.API) catalog.Property, crds []v1alpha1.CRDDescription, services []v1alpha1.APIServiceDescription) {
		for _, crd := range crds {
			_, group, _ := strings.Cut(crd.Name, ".")
			properties = append(properties, property(catalog.API{Group: group, Version: crd.Version, Kind: crd.Kind}))
		}
		for _, service := range services {
			properties = append(properties, property(catalog.API{Group: service.Group, Version: service.Version, Kind: service.Kind}))
		}
	}
	add(catalog.ProvidesAPI, spec.CustomResourceDefinitions.Owned, spec.APIServiceDefinitions.Owned)
	add(catalog.RequiresAPI, spec.CustomResourceDefinitions.Required, spec.APIServiceDefinitions.Required)
	return properties
}

// notUpgradeable heeds an override; failing that, what the operator wrote in the
// spec; failing that, the status, which also forbids upgrading if it is out of date.
func notUpgradeable(e Entry[operatorsv2.OperatorCondition]) error {
	if e.Object == nil {
		return nil
	}
	if e.Err != nil {
		return fmt.Errorf("it cannot be read: %w", e.Err)
	}
	describe := func(what string, c *metav1.Condition) error {
		return errors.New(strings.TrimSuffix(fmt.Sprintf("%s %s (%s): %s", what, c.Status, cmp.Or(c.Reason, "no reason"), c.Message), ": "))
	}
	override := meta.FindStatusCondition(e.Object.Spec.Overrides, operatorsv2.Upgradeable)
	written := meta.FindStatusCondition(e.Object.Spec.Conditions, operatorsv2.Upgradeable)
	reported := meta.FindStatusCondition(e.Object.Status.Conditions, operatorsv2.Upgradeable)
	switch {
	case override != nil && override.Status != metav1.ConditionTrue:
		return describe("Upgradeable is overridden to", override)
	case override == nil && written != nil && written.Status == metav1.ConditionFalse:
		return describe("Upgradeable is", written)
	case override != nil || written != nil || reported == nil:
		return nil
	case reported.ObservedGeneration != e.Object.Generation:
		return fmt.Errorf("its Upgradeable condition is for generation %d, not %d", reported.ObservedGeneration, e.Object.Generation)
	case reported.Status == metav1.ConditionFalse:
		return describe("Upgradeable is", reported)
	}
	return nil
}
