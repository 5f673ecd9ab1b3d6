package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/extension"
)

// The names in OLM v1's API. Its Go module would raise others past OLM v0's
// versions, so the fields that we read are declared here.
const (
	ExtensionGroup     = "olm.operatorframework.io"
	ExtensionKind      = "ClusterExtension"
	ClusterCatalogKind = "ClusterCatalog"
	// OwnerLabel names the extension that installed an object.
	OwnerLabel = ExtensionGroup + "/owner-name"
	// HelmReleaseAnnotation names the Helm release that may manage an object. An extension's has its name.
	HelmReleaseAnnotation = "meta.helm.sh/release-name"
)

// ExtensionVersion is the API version of both kinds.
func ExtensionVersion() schema.GroupVersion {
	return schema.GroupVersion{Group: ExtensionGroup, Version: "v1"}
}

// ClusterExtension asks OLM v1 for an operator.
type ClusterExtension struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Namespace string `json:"namespace"`
		Source    struct {
			SourceType string `json:"sourceType"`
			Catalog    struct {
				PackageName string             `json:"packageName"`
				Version     string             `json:"version,omitempty"`
				Channels    []string           `json:"channels,omitempty"`
				Selector    extension.Selector `json:"selector,omitzero"`
				Policy      string             `json:"upgradeConstraintPolicy,omitempty"`
			} `json:"catalog"`
		} `json:"source"`
		Install struct {
			Preflight struct {
				CRDUpgradeSafety struct {
					Enforcement string `json:"enforcement"`
				} `json:"crdUpgradeSafety"`
			} `json:"preflight"`
		} `json:"install,omitzero"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions,omitempty"`
		Install    struct {
			Bundle struct {
				Name    string `json:"name"`
				Version string `json:"version"`
			} `json:"bundle"`
		} `json:"install,omitzero"`
	} `json:"status,omitzero"`
}

// DeepCopyObject implements [runtime.Object].
func (e *ClusterExtension) DeepCopyObject() runtime.Object {
	c := *e
	c.ObjectMeta, c.Status.Conditions = *e.DeepCopy(), slices.Clone(e.Status.Conditions)
	filter := &c.Spec.Source.Catalog
	filter.Channels = slices.Clone(filter.Channels)
	filter.Selector = extension.Selector{MatchLabels: maps.Clone(filter.Selector.MatchLabels), MatchExpressions: slices.Clone(filter.Selector.MatchExpressions)}
	for i, expression := range filter.Selector.MatchExpressions {
		filter.Selector.MatchExpressions[i].Values = slices.Clone(expression.Values)
	}
	return &c
}

// ClusterCatalog is a catalog of OLM v1.
type ClusterCatalog struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Source           ImageSource `json:"source"`
		Priority         int         `json:"priority,omitzero"`
		AvailabilityMode string      `json:"availabilityMode,omitempty"`
	} `json:"spec"`
	Status struct {
		Conditions     []metav1.Condition `json:"conditions,omitempty"`
		ResolvedSource ImageSource        `json:"resolvedSource,omitzero"`
		URLs           struct {
			Base string `json:"base"`
		} `json:"urls,omitzero"`
	} `json:"status,omitzero"`
}

// ImageSource is where a ClusterCatalog's content comes from.
type ImageSource struct {
	Type  string `json:"type"`
	Image struct {
		Ref                 string `json:"ref"`
		PollIntervalMinutes int    `json:"pollIntervalMinutes,omitzero"`
	} `json:"image"`
}

// DeepCopyObject implements [runtime.Object].
func (c *ClusterCatalog) DeepCopyObject() runtime.Object {
	clone := *c
	clone.ObjectMeta, clone.Status.Conditions = *c.DeepCopy(), slices.Clone(c.Status.Conditions)
	return &clone
}

// Unavailable reports whether OLM v1 is told to leave it out.
func (c *ClusterCatalog) Unavailable() bool { return c.Spec.AvailabilityMode == "Unavailable" }

// ClusterCatalogSpecs validates those that are available, by name.
func (s *Store) ClusterCatalogSpecs() (specs []CatalogSpec) {
	entries := s.In("").ClusterCatalogs
	for _, c := range ByName(entries) {
		if !c.Unavailable() {
			specs = append(specs, clusterCatalogSpec(entries[c.Name]))
		}
	}
	return specs
}

func clusterCatalogSpec(e Entry[ClusterCatalog]) CatalogSpec {
	c := e.Object
	spec := CatalogSpec{ID: catalog.ID{Name: c.Name}, UID: string(c.UID), Priority: c.Spec.Priority, Image: c.Spec.Source.Image.Ref, URL: c.Status.URLs.Base}
	spec.PollInterval = time.Duration(c.Spec.Source.Image.PollIntervalMinutes) * time.Minute
	if done := meta.FindStatusCondition(c.Status.Conditions, "Progressing"); done != nil && done.Reason == "Succeeded" && done.ObservedGeneration == c.Generation {
		spec.ResolvedImage = c.Status.ResolvedSource.Image.Ref
	}
	if spec.Err = unreadable(e); spec.Err == nil && spec.Image == "" {
		spec.Err = &catalog.Error{Reason: catalog.ReasonSpecInvalidError, Err: errors.New("it has no spec.source.image.ref")}
	}
	return spec
}

// unreadable returns a fault that may hide a ClusterCatalog's priority, labels or availability.
func unreadable(e Entry[ClusterCatalog]) error {
	if err := cmp.Or(e.Err, oneOf("spec.availabilityMode", e.Object.Spec.AvailabilityMode, "Available", "Unavailable")); err != nil {
		return &catalog.Error{Reason: catalog.ReasonSpecInvalidError, Err: err}
	}
	return nil
}

// ExtensionRequest returns what the cluster has of OLM v1. A view with no namespace
// is the content of the ClusterCatalog of that name, or stands for one if there is none.
func (s *Store) ExtensionRequest(views []catalog.View) (request extension.Request) {
	cluster := s.In("")
	for _, view := range views {
		if _, defined := cluster.ClusterCatalogs[view.ID.Name]; view.ID.Namespace == "" && !defined {
			request.Catalogs = append(request.Catalogs, extension.Catalog{View: view})
		}
	}
	for _, c := range ByName(cluster.ClusterCatalogs) {
		view := catalog.View{ID: catalog.ID{Name: c.Name}}
		if i := slices.IndexFunc(views, func(v catalog.View) bool { return v.ID == view.ID }); i >= 0 {
			view = views[i]
		}
		if err := unreadable(cluster.ClusterCatalogs[c.Name]); err != nil {
			view = catalog.View{ID: view.ID, Err: err}
		}
		view.Priority = c.Spec.Priority
		request.Catalogs = append(request.Catalogs, extension.Catalog{View: view, Labels: c.Labels, Unavailable: c.Unavailable()})
	}
	for _, e := range ByName(cluster.Extensions) {
		source := e.Spec.Source
		request.Extensions = append(request.Extensions, extension.Extension{
			Name: e.Name, Package: source.Catalog.PackageName, Version: source.Catalog.Version, Channels: source.Catalog.Channels,
			Selector: source.Catalog.Selector, SelfCertified: source.Catalog.Policy == "SelfCertified",
			Installed: extension.Installed(e.Status.Install.Bundle),
			Err: cmp.Or(cluster.Extensions[e.Name].Err,
				oneOf("spec.source.sourceType", source.SourceType, "Catalog"),
				oneOf("upgradeConstraintPolicy", source.Catalog.Policy, "CatalogProvided", "SelfCertified"),
				oneOf("crdUpgradeSafety.enforcement", e.Spec.Install.Preflight.CRDUpgradeSafety.Enforcement, "Strict", "None")),
		})
	}
	return request
}

// CheckEdit fails if the later object changes what the API server holds immutable in a stored ClusterExtension.
func CheckEdit(stored, later runtime.Object) error {
	from, wasOne := stored.(*ClusterExtension)
	to, isOne := later.(*ClusterExtension)
	if !wasOne || !isOne || from.UID == "" {
		return nil
	}
	return cmp.Or(kept("packageName", from.Spec.Source.Catalog.PackageName, to.Spec.Source.Catalog.PackageName), kept("spec.namespace", from.Spec.Namespace, to.Spec.Namespace))
}

func kept(field, from, to string) error {
	if from == to || from == "" || to == "" {
		return nil
	}
	return fmt.Errorf("its %s cannot be changed from %q to %q: only a new extension can have another", field, from, to)
}

// oneOf refuses a value that is set and is not among those allowed.
func oneOf(field, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("its %s is %q: want %s", field, value, text.List(allowed, "or", len(allowed)))
}
